package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What a FROM clause names. */
final class From {
  private From() {}

  /** {@code query} is the whole one, whose text tells which columns may be needed. */
  static Relation of(Node query, Context context) {
    Node clause = query.find("TOK_FROM");
    return clause == null ? oneRow(context) : source(clause.child(0), query, context);
  }

  private static Relation oneRow(Context context) {
    Slot unused = context.values().newSlot(null);
    return new Relation(() -> "SELECT 1 AS " + unused.id(), List.of());
  }

  static Relation source(Node node, Node query, Context context) {
    return switch (node.kind()) {
      case "TOK_TABREF" -> table(node, context);
      case "TOK_SUBQUERY" -> subquery(node, context).as(node.child(1).name(), context.values());
      case "TOK_LATERAL_VIEW", "TOK_LATERAL_VIEW_OUTER" ->
          Laterals.view(node, source(node.child(1), query, context), query, context);
      case "TOK_VIRTUAL_TABLE" -> literalRows(node, context);
      case "TOK_PTBLFUNCTION" ->
          throw Refusal.unsupported(node, "the partitioned table function " + node.child(0).name());
      case "TOK_UNIQUEJOIN" -> throw Refusal.unsupported(node, "UNIQUEJOIN");
      default -> Joins.of(node, query, context);
    };
  }

  private static Selection subquery(Node node, Context context) {
    Selection rows = Select.nested(node.child(0), context);
    Node names = node.find("TOK_TABCOLNAME");
    if (names != null && names.size() != rows.outputs().size()) {
      throw new Refusal(names, "The list of names is not as long as the select list");
    }
    return names == null ? rows : rows.renamed(names.children().stream().map(Node::name).toList());
  }

  private static Relation table(Node reference, Context context) {
    Node name = reference.child(0);
    Node alias = reference.find("Identifier");
    Relation rows = named(name, (alias == null ? name.last() : alias).name(), context);
    for (Node option : reference.children().subList(1, reference.size())) {
      if (option.is("TOK_TABLESPLITSAMPLE") && option.child(0).is("TOK_ROWCOUNT")) {
        rows = rows.limited(Long.parseLong(option.child(1).text()), 0);
      } else if (!option.is("Identifier")) {
        throw Refusal.unsupported(
            option.line() > 0 ? option : reference,
            switch (option.kind()) {
              case "TOK_TABLEBUCKETSAMPLE" -> "bucket sampling (TABLESAMPLE BUCKET)";
              case "TOK_TABLESPLITSAMPLE" -> "TABLESAMPLE by size";
              case "TOK_TABLEPROPERTIES" -> "properties after a table's name";
              default -> Select.spelled(option);
            });
      }
    }
    return rows;
  }

  private static Relation named(Node name, String alias, Context context) {
    if (name.size() > 2) {
      throw Refusal.unsupported(name, "a table's name of three parts");
    }
    // A quoted name may hold the dot.
    List<String> parts =
        name.size() == 1
            ? List.of(name.child(0).name().split("\\.", 2))
            : List.of(name.child(0).name(), name.child(1).name());
    String table = parts.get(parts.size() - 1);
    Context.Definition defined = parts.size() == 1 ? context.named().get(table) : null;
    if (defined != null) {
      return subquery(defined.subquery(), defined.context()).as(alias, context.values());
    }
    String database = parts.size() == 1 ? context.database() : parts.get(0);
    Source source;
    try {
      source = context.tables().find(database, table);
    } catch (Refusal e) {
      throw Refusal.of(name, e);
    }
    if (source == null) {
      throw new Refusal(name, "Table not found '" + String.join(".", parts) + "'");
    }
    return source.view() == null
        ? Scan.of(source, alias, name, context.values())
        : view(source, database + "." + table, name, context).as(alias, context.values());
  }

  private static Selection view(Source source, String name, Node where, Context context) {
    Source.View view = source.view();
    try {
      Node query = Node.parse(view.query(), context.conf());
      Selection rows = Select.nested(query, context.inView(name, view.database(), query));
      List<String> now = rows.outputs().stream().map(Selection.Output::name).toList();
      if (now.size() != view.selected().size()) {
        if (!now.containsAll(view.selected())) {
          throw new Refusal("its query no longer gives the columns " + view.selected());
        }
        List<Selection.Output> all = rows.outputs();
        rows =
            new Selection(
                rows.input(),
                view.selected().stream().map(each -> all.get(now.indexOf(each))).toList());
      }
      return rows.renamed(source.columns().stream().map(Column::name).toList());
    } catch (Refusal e) {
      throw new Refusal(where.line(), "In the view " + name + ": " + e.getMessage(), e);
    }
  }

  /** Hive 2's VALUES, which it reads as text. Later lines' parsers make it a call of inline. */
  private static Relation literalRows(Node node, Context context) {
    if (node.child(0).find("TOK_ANONYMOUS") == null) {
      throw Refusal.unsupported(node, "VALUES outside INSERT on Hive 2.3");
    }
    List<Node> rows = new ArrayList<>();
    for (Node row : node.child(1).children()) {
      rows.add(call("struct", row.children().stream().map(From::asText).toList()));
    }
    List<String> names =
        IntStream.rangeClosed(1, node.child(1).child(0).size())
            .mapToObj(i -> "tmp_values_col" + i)
            .toList();
    Relation one = oneRow(context);
    return Laterals.alone(
        call("inline", List.of(call("array", rows))), names, one, context.scopeOf(one), context);
  }

  /** A number is as typed, and false is empty, the only text that Hive 2 casts to false. */
  private static Node asText(Node value) {
    String typed =
        switch (value.kind()) {
          case "Number" -> value.text();
          case "MINUS" ->
              value.size() == 1 && value.child(0).is("Number") ? "-" + value.child(0).text() : null;
          case "KW_FALSE" -> "";
          default -> null;
        };
    if (typed != null) {
      return Node.of("StringLiteral", "'" + typed + "'", List.of());
    }
    Node type = Node.of("TOK_STRING", "string", List.of());
    return Node.of("TOK_FUNCTION", "cast", List.of(type, value.copy()));
  }

  private static Node call(String function, List<Node> arguments) {
    List<Node> parts = new ArrayList<>(arguments);
    parts.add(0, Node.of("Identifier", function, List.of()));
    return Node.of("TOK_FUNCTION", function, parts);
  }
}
