package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** ORDER, SORT, DISTRIBUTE and CLUSTER BY. */
final class Ordering {
  static final String[] CLAUSES = {
    "TOK_ORDERBY", "TOK_SORTBY", "TOK_DISTRIBUTEBY", "TOK_CLUSTERBY"
  };

  private static final String ASCENDING = " ASC NULLS FIRST";

  record Key(ExprNodeDesc value, String direction) {
    boolean hasLeastNulls() {
      return direction.contains("ASC") == direction.endsWith("FIRST");
    }
  }

  private Ordering() {}

  static String ascending(String sql) {
    return sql + ASCENDING;
  }

  /** From an expression that may have a direction around it. */
  static Key key(Node written, Function<Node, ExprNodeDesc> typing) {
    if (!written.is("TOK_TABSORTCOLNAMEASC", "TOK_TABSORTCOLNAMEDESC")) {
      return new Key(typing.apply(written), ASCENDING);
    }
    Node nulls = written.child(0);
    return new Key(
        typing.apply(nulls.child(0)),
        (written.is("TOK_TABSORTCOLNAMEASC") ? " ASC" : " DESC")
            + (nulls.is("TOK_NULLS_FIRST") ? " NULLS FIRST" : " NULLS LAST"));
  }

  static List<String> sql(List<Key> keys, Values values) {
    return keys.stream()
        .filter(key -> Slot.constantOf(key.value()) == null)
        .map(
            key -> {
              String sql = values.sql(key.value());
              return (key.hasLeastNulls() ? sortable(sql, key.value().getTypeInfo(), 0) : sql)
                  + key.direction();
            })
        .toList();
  }

  /** Within a list or a struct, Hive puts NULL where the key has it, and DuckDB above all. */
  private static String sortable(String sql, TypeInfo type, int depth) {
    List<TypeInfo> parts = Carriers.partsOf(type);
    if (Kinds.is(type, "LIST")) {
      String element = "e" + depth;
      return "list_transform(%s, lambda %s: row(%s))"
          .formatted(sql, element, marked(element, parts.get(0), depth));
    }
    if (!Kinds.is(type, "STRUCT") || parts.isEmpty()) {
      return sql;
    }
    return IntStream.range(0, parts.size())
        .mapToObj(i -> marked("struct_extract(" + sql + ", 'f" + i + "')", parts.get(i), depth))
        .collect(Collectors.joining(", ", "CASE WHEN " + sql + " IS NOT NULL THEN row(", ") END"));
  }

  private static String marked(String sql, TypeInfo type, int depth) {
    return sql + " IS NOT NULL, " + sortable(sql, type, depth + 1);
  }

  /** From zero. */
  static int position(Node number, int count, String clause) {
    int position = number.text().matches("\\d{1,9}") ? Integer.parseInt(number.text()) : 0;
    if (position < 1 || position > count) {
      throw new Refusal(
          number,
          "Invalid position alias in %s: %s is not from 1 to %d"
              .formatted(clause, number.text(), count));
    }
    return position - 1;
  }

  /**
   * Sorts rows whose columns are the select list's. If a query above takes them as they come, each
   * key of DISTRIBUTE BY has its rows together. Otherwise they come as from one reducer.
   */
  static Relation sort(
      Relation rows, Node insert, Scope input, boolean feedsQuery, Context context) {
    Scope scope = input.withOutputs(rows.columns());
    Function<Node, ExprNodeDesc> typing = expression -> Binder.type(expression, scope, context);
    boolean byPosition =
        context.isOn("hive.orderby.position.alias", true)
            || context.isOn("hive.groupby.orderby.position.alias", false);
    Function<Node, ExprNodeDesc> numbered =
        node ->
            byPosition && node.is("Number")
                ? rows.columns()
                    .get(position(node, rows.columns().size(), "ORDER BY"))
                    .slot()
                    .column()
                : typing.apply(node);
    Node order = insert.find("TOK_ORDERBY");
    Node sort = insert.find("TOK_SORTBY", "TOK_CLUSTERBY");
    if (order != null && sort != null) {
      throw new Refusal(sort, "Cannot have ORDER BY together with SORT BY or CLUSTER BY");
    }
    if (insert.find("TOK_CLUSTERBY") != null
        && insert.find("TOK_SORTBY", "TOK_DISTRIBUTEBY") != null) {
      throw new Refusal(sort, "Cannot have CLUSTER BY together with SORT BY or DISTRIBUTE BY");
    }
    List<Key> keys = order != null ? keys(order, numbered) : keys(sort, typing);
    List<Key> spread = keys(insert.find("TOK_DISTRIBUTEBY"), typing);
    if (feedsQuery && order == null && !together(spread, keys)) {
      keys.addAll(
          0, spread.stream().filter(key -> !Expressions.of(key.value()).isVolatile()).toList());
    }
    List<String> sql = sql(keys, context.values());
    return sql.isEmpty() ? rows : rows.sortedBy(sql);
  }

  /** Whether the sort keys begin with those of DISTRIBUTE BY, in any order. */
  private static boolean together(List<Key> spread, List<Key> keys) {
    return spread.stream()
        .allMatch(
            wanted ->
                keys.stream()
                    .limit(spread.size())
                    .anyMatch(key -> key.value().isSame(wanted.value())));
  }

  private static List<Key> keys(Node clause, Function<Node, ExprNodeDesc> typing) {
    List<Key> keys = new ArrayList<>();
    if (clause != null) {
      clause.children().forEach(written -> keys.add(key(written, typing)));
    }
    return keys;
  }
}
