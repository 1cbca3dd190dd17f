package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Calls;
import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.function.Generator;
import dev.ferry.hiveql.function.Scalar;
import dev.ferry.hiveql.function.TableCall;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.value.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/**
 * Table functions. Hive's own give a list for DuckDB to unnest, on all threads, and so does a
 * user's whose rows depend on one input alone. Any other sees all the input in order, on one
 * instance.
 */
final class Laterals {
  private final Values values;
  private final Relation input;
  private final Generator generator;
  private final List<Slot> slots;
  private final boolean outer;

  private Laterals(Node call, boolean outer, Relation input, Scope scope, Context context) {
    this.values = context.values();
    this.input = input;
    this.outer = outer;
    FunctionInfo function = Typing.functionOf(call);
    if (function == null || !function.isGenericUDTF()) {
      String name = call.child(0).name();
      throw new Refusal(
          call, function == null ? "Invalid function " + name : name + " is no table function");
    }
    List<ExprNodeDesc> arguments =
        call.is("TOK_FUNCTIONSTAR")
            ? scope.star(Node.of("TOK_ALLCOLREF", "*", List.of())).stream()
                .map(Binder::valueOf)
                .toList()
            : Binder.arguments(call, scope, context);
    try {
      generator = new Generator(function.getGenericUDTF(), new Expressions(arguments));
    } catch (UDFArgumentException | RuntimeException e) {
      throw Refusal.of(call, e);
    }
    slots = generator.types().stream().map(values::newSlot).toList();
  }

  static boolean isCall(Node node) {
    FunctionInfo function = Typing.functionOf(node);
    return function != null && function.isGenericUDTF();
  }

  /** LATERAL VIEW, somewhere in {@code query}. */
  static Relation view(Node view, Relation input, Node query, Context context) {
    Node item = view.child(0).child(0);
    Node call = item.child(0);
    Laterals lateral =
        new Laterals(
            call, view.is("TOK_LATERAL_VIEW_OUTER"), input, context.scopeOf(input), context);
    List<String> names =
        item.children().subList(1, item.size() - 1).stream().map(Node::name).toList();
    List<Named> made = lateral.columns(item.last().child(0).name(), names, call);
    if (lateral.givesLists()) {
      return lateral
          .unnest()
          .named(Stream.concat(input.columns().stream(), made.stream()).toList());
    }
    boolean hasStar =
        query.contains(node -> node.is("TOK_ALLCOLREF", "TOK_SETCOLREF") || isRowCall(node))
            || Select.allowsPatterns(context);
    List<Named> passed =
        input.columns().stream()
            .filter(
                column ->
                    hasStar
                        || query.contains(
                            node -> node.is("Identifier") && node.name().equals(column.name())))
            .toList();
    return lateral.stream(passed).named(Stream.concat(passed.stream(), made.stream()).toList());
  }

  private static boolean isRowCall(Node node) {
    return node.is("TOK_FUNCTIONSTAR") && !node.child(0).name().equals("count");
  }

  /** In the select list. */
  static Relation alone(
      Node call, List<String> names, Relation input, Scope scope, Context context) {
    Laterals lateral = new Laterals(call, false, input, scope, context);
    List<Named> made = lateral.columns(null, names, call);
    return (lateral.givesLists() ? lateral.unnest() : lateral.stream(List.of())).named(made);
  }

  private List<Named> columns(String table, List<String> given, Node where) {
    if (!given.isEmpty() && given.size() != slots.size()) {
      throw new Refusal(
          where,
          "The number of aliases supplied in the AS clause does not match the number of columns"
              + " output by the UDTF: expected %d aliases but got %d"
                  .formatted(slots.size(), given.size()));
    }
    List<String> names =
        given.isEmpty() ? generator.columns().stream().map(Column::name).toList() : given;
    return IntStream.range(0, slots.size())
        .mapToObj(i -> new Named(table, names.get(i), slots.get(i)))
        .toList();
  }

  private boolean givesLists() {
    return Expressions.isHives(generator.type())
        || (values.usesOperators() && !input.isSorted() && generator.takesRowsApart());
  }

  private Relation unnest() {
    boolean isHives = Expressions.isHives(generator.type());
    String function = isHives && values.usesOperators() ? generator.type().getSimpleName() : "";
    ExprNodeDesc first = generator.arguments().values().stream().findFirst().orElse(null);
    boolean isNumbered =
        function.equals("GenericUDTFPosExplode") && Kinds.is(first.getTypeInfo(), "LIST");
    boolean isGiven =
        isNumbered || function.equals("GenericUDTFExplode") || function.equals("GenericUDTFInline");
    Slot list = values.newSlot(null);
    Slot element = values.newSlot(null);
    Relation listed =
        input.plus(Map.of(list, isGiven ? values.selected(first, input) : rows(isHives)));
    Map<Slot, String> unnested = new LinkedHashMap<>();
    unnested.put(
        element,
        outer
            ? "unnest(CASE WHEN len(%1$s) > 0 THEN %1$s ELSE [NULL] END)".formatted(list.id())
            : "unnest(" + list.id() + ")");
    Map<Slot, String> columns = new LinkedHashMap<>();
    if (isNumbered) {
      unnested.put(slots.get(0), "unnest(range(len(" + list.id() + ")))::INTEGER");
      columns.put(slots.get(1), element.id());
    } else if (slots.size() == 1 && !function.equals("GenericUDTFInline")) {
      columns.put(slots.get(0), element.id());
    } else {
      for (int i = 0; i < slots.size(); i++) {
        columns.put(slots.get(i), "struct_extract_at(" + element.id() + ", " + (i + 1) + ")");
      }
    }
    return listed.plus(unnested).plus(columns);
  }

  private String rows(boolean isHives) {
    Scalar rows = Scalar.rows(generator);
    // A user's function may give other rows for the same input, so no call of it is spared.
    return values.call(rows, values.runsOnEachRow(rows.expressions(), input) || !isHives);
  }

  private Relation stream(List<Named> columns) {
    if (input.isSorted()) {
      values.runsOnEachRow(generator.arguments(), input);
    }
    List<Slot> passed = columns.stream().map(Named::slot).distinct().toList();
    String spec =
        values
            .shelf()
            .put(new TableCall.Lateral(generator, passed.stream().map(Slot::type).toList(), outer));
    List<String> given = new ArrayList<>(passed.stream().map(Slot::id).toList());
    given.addAll(values.inputs(generator.arguments()));
    // A query needs a column.
    String list = given.isEmpty() ? "true" : String.join(", ", given);
    String names =
        Stream.concat(passed.stream(), slots.stream())
            .map(Slot::id)
            .collect(Collectors.joining(", ", "t" + slots.get(0).id() + "(", ")"));
    return input
        .then(
            from ->
                "SELECT * FROM ferry_rows(%s, %s, %s) %s"
                    .formatted(
                        Sql.quoted(Calls.TABLE),
                        spec,
                        Sql.quoted("SELECT " + list + " FROM " + from),
                        names))
        .usuallyBy(List.of());
  }
}
