package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** One query, clause by clause. */
final class Select {
  /** The parentheses are all that Hive 4 keeps of GROUP BY (). */
  private static final Set<String> CLAUSES =
      Set.of(
          """
          TOK_DESTINATION TOK_INSERT_INTO TOK_SELECT TOK_SELECTDI TOK_LATERAL_VIEW
          TOK_LATERAL_VIEW_OUTER TOK_WHERE TOK_GROUPBY TOK_ROLLUP_GROUPBY TOK_CUBE_GROUPBY
          TOK_GROUPING_SETS TOK_HAVING KW_WINDOW TOK_ORDERBY TOK_SORTBY TOK_DISTRIBUTEBY
          TOK_CLUSTERBY TOK_LIMIT TOK_QUALIFY LPAREN RPAREN"""
              .split("\\s"));

  private final Node query;
  private final Node insert;
  private final Context context;
  private final Node select;
  private final List<Node> items;
  private final boolean isNested;

  private Select(Node query, Node insert, boolean isNested, Context around) {
    this.query = query;
    this.insert = insert;
    this.isNested = isNested;
    context = around.with(query.find("TOK_CTE"));
    for (Node clause : insert.children()) {
      if (!CLAUSES.contains(clause.kind())) {
        throw Refusal.unsupported(clause, spelled(clause));
      }
    }
    select = insert.find("TOK_SELECT", "TOK_SELECTDI");
    items = select.children().stream().filter(item -> item.is("TOK_SELEXPR")).toList();
    if (items.get(0).child(0).is("TOK_TRANSFORM")) {
      throw Refusal.unsupported(select, "TRANSFORM, MAP or REDUCE");
    }
  }

  /** A query, or a set operation, that another reads. */
  static Selection nested(Node query, Context context) {
    if (!query.is("TOK_QUERY")) {
      return SetOperations.of(query, context);
    }
    if (!Queries.isSelect(query)) {
      throw new Refusal(query, "A subquery cannot insert, nor select more than once");
    }
    return new Select(query, query.find("TOK_INSERT"), true, context).translate();
  }

  /** One of a statement's TOK_INSERTs, which a plain SELECT is too. */
  static Selection outermost(Node query, Node insert, Context context) {
    return new Select(query, insert, false, context).translate();
  }

  /** A clause's name, as near as its token tells. */
  static String spelled(Node clause) {
    return clause.kind().replaceFirst("^(TOK|KW)_", "").replace('_', ' ');
  }

  /** Whether a quoted name in a select list is a regular expression. */
  static boolean allowsPatterns(Context context) {
    return "none".equalsIgnoreCase(context.conf().get("hive.support.quoted.identifiers"));
  }

  private Selection translate() {
    Stage stage = beforeSelectList();
    Selection selection;
    Scope scope = stage.scope();
    if (items.size() == 1 && Laterals.isCall(items.get(0).child(0))) {
      Relation rows = tableFunction(stage);
      scope = context.scopeOf(rows);
      selection = Selection.all(rows);
    } else if (select.is("TOK_SELECTDI")) {
      Stage distinct = new SelectList(select, isNested, stage, context).distinct(select);
      scope = distinct.scope();
      selection = Selection.all(distinct.relation());
    } else {
      selection = new SelectList(select, isNested, stage, context).selection(select);
    }
    return limit(order(guard(selection), scope));
  }

  /** Keeps the filters of an outer query from beneath a stateful function, where Hive would. */
  private Selection guard(Selection selection) {
    boolean keepsFilters = context.isCostBased() || !context.isOn("hive.optimize.ppd", true);
    if (!isNested || !keepsFilters || !Values.dependOnRows(selection.values(), selection.input())) {
      return selection;
    }
    return Selection.all(
        selection.compute(context.values()).then(from -> "SELECT * FROM " + from + " OFFSET 0"));
  }

  private Stage beforeSelectList() {
    Relation rows = From.of(query, context);
    Node lateral = insert.find("TOK_LATERAL_VIEW", "TOK_LATERAL_VIEW_OUTER");
    if (lateral != null) {
      rows = Laterals.view(lateral, rows, query, context);
    }
    Scope scope = context.scopeOf(rows);
    Stage stage =
        new Stage(Conditions.filter(rows, insert.find("TOK_WHERE"), scope, context), scope);
    Node having = insert.find("TOK_HAVING");
    Node windows = insert.find("KW_WINDOW");
    Node qualify = insert.find("TOK_QUALIFY");
    List<Node> users = new ArrayList<>(List.of(select));
    Stream.ofNullable(qualify).forEach(users::add);
    insert.children().stream().filter(clause -> clause.is(Ordering.CLAUSES)).forEach(users::add);
    List<Node> aggregators =
        Stream.concat(users.stream(), Stream.of(having, windows).filter(Objects::nonNull)).toList();
    Stage grouped = Grouping.of(stage, insert, aggregators, context);
    if (!grouped.equals(stage) || insert.contains(Select::needsJob)) {
      context.values().markAsJob();
    }
    if (having != null && grouped.equals(stage)) {
      throw new Refusal(having, "HAVING specified without GROUP BY");
    }
    return filter(Windows.of(filter(grouped, having), windows, users, context), qualify);
  }

  private static boolean needsJob(Node node) {
    return node.is(Ordering.CLAUSES)
        || node.is("TOK_SELECTDI", "TOK_WINDOWSPEC", "TOK_SUBQUERY_EXPR");
  }

  /** HAVING or QUALIFY, which may use the select list's aliases. */
  private Stage filter(Stage input, Node clause) {
    Scope scope = input.scope().withAliases(SelectList.aliases(items));
    return new Stage(Conditions.filter(input.relation(), clause, scope, context), input.scope());
  }

  private Relation tableFunction(Stage input) {
    Node item = items.get(0);
    Node clause = insert.find("TOK_GROUPBY", "TOK_DISTRIBUTEBY", "TOK_SORTBY", "TOK_CLUSTERBY");
    if (clause != null || select.is("TOK_SELECTDI")) {
      throw new Refusal(
          item,
          (clause == null ? "DISTINCT" : spelled(clause).replace("BY", " BY"))
              + " is not supported with a UDTF in the SELECT clause");
    }
    List<String> names = item.children().stream().skip(1).map(Node::name).toList();
    return Laterals.alone(item.child(0), names, input.relation(), input.scope(), context);
  }

  private Selection order(Selection selection, Scope scope) {
    boolean isSeen = !isNested || insert.find("TOK_LIMIT") != null;
    Selection ordered = selection;
    if (insert.find(Ordering.CLAUSES) != null) {
      Relation computed = selection.compute(context.values());
      Relation sorted = Ordering.sort(computed, insert, scope, !isSeen, context);
      ordered =
          new Selection(
              sorted,
              sorted.columns().stream()
                  .map(
                      column ->
                          new Selection.Output(
                              column.table(), column.name(), Binder.valueOf(column)))
                  .toList());
    }
    Relation rows = ordered.input();
    if (!isSeen || rows.usualOrder().isEmpty()) {
      return ordered;
    }
    // The query did not ask for this order, so no function is kept to one thread for it.
    Relation usual = rows.sortedBy(rows.usualOrder());
    return new Selection(
        new Relation(usual.sql(), rows.columns(), rows.scans(), false, List.of()),
        ordered.outputs());
  }

  private Selection limit(Selection selection) {
    Node limit = insert.find("TOK_LIMIT");
    if (limit == null) {
      return selection;
    }
    long skipped = limit.size() > 1 ? count(limit.child(0)) : 0;
    // A function that counts its rows must meet the skipped ones too.
    Selection rows = skipped == 0 ? selection : Selection.all(selection.compute(context.values()));
    return new Selection(rows.input().limited(count(limit.last()), skipped), rows.outputs());
  }

  private static long count(Node number) {
    if (!number.text().matches("\\d{1,18}")) {
      throw new Refusal(number, "LIMIT takes a whole number, and not " + number.text());
    }
    return Long.parseLong(number.text());
  }
}
