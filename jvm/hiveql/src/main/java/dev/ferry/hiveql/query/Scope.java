package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What the names in an expression mean.
 *
 * @param ungrouped the columns before any grouping, by which expressions are told apart
 * @param computed aggregates, windows and keys of groups, by their {@link #key}
 * @param outputs the select list's, whose names come first in ORDER BY
 * @param aliases the select list's, to which HAVING falls back
 * @param outer that of the query around a subquery, or null
 */
record Scope(
    List<Named> columns,
    List<Named> ungrouped,
    Map<String, Slot> computed,
    List<Named> outputs,
    Map<String, Node> aliases,
    Scope outer) {

  Scope(List<Named> columns, Scope outer) {
    this(columns, columns, Map.of(), List.of(), Map.of(), outer);
  }

  /** Only these are left of the columns. */
  Scope grouped(List<Named> keys, Map<String, Slot> values) {
    return new Scope(keys, ungrouped, values, outputs, aliases, outer);
  }

  Scope plus(Map<String, Slot> values) {
    Map<String, Slot> all = new HashMap<>(computed);
    all.putAll(values);
    return new Scope(columns, ungrouped, all, outputs, aliases, outer);
  }

  Scope withOutputs(List<Named> selected) {
    return new Scope(columns, ungrouped, computed, selected, aliases, outer);
  }

  Scope withAliases(Map<String, Node> selected) {
    return new Scope(columns, ungrouped, computed, outputs, selected, outer);
  }

  /** A column as written. {@code table} may be null. */
  record Reference(String table, String name) {
    @Override
    public String toString() {
      return table == null ? name : table + "." + name;
    }
  }

  /** Null unless the node names a column. A name before a dot is a table's if it can be. */
  Reference referenceOf(Node node) {
    if (node.is("TOK_TABLE_OR_COL")) {
      return new Reference(null, node.child(0).name());
    }
    if (node.is("DOT") && node.child(0).is("TOK_TABLE_OR_COL")) {
      String first = node.child(0).child(0).name();
      return isTable(first) ? new Reference(first, node.child(1).name()) : null;
    }
    return null;
  }

  private boolean isTable(String name) {
    if (ungrouped.stream().anyMatch(column -> name.equals(column.table()))) {
      return true;
    }
    return outer != null
        && ungrouped.stream().noneMatch(column -> column.name().equals(name))
        && outer.isTable(name);
  }

  /** Null if it is not among them. */
  static Named find(List<Named> among, Reference wanted, Node where) {
    Named found = null;
    for (Named column : among) {
      if (column.name().equals(wanted.name())
          && (wanted.table() == null ? !column.hidden() : wanted.table().equals(column.table()))) {
        if (found != null && !found.slot().id().equals(column.slot().id())) {
          throw new Refusal(where, "Ambiguous column reference " + wanted);
        }
        found = column;
      }
    }
    return found;
  }

  /** What a star stands for, which may follow a table's alias. */
  List<Named> star(Node star) {
    String table = star.size() == 0 ? null : star.child(0).last().name();
    if (table != null && !isTable(table)) {
      throw new Refusal(star, "Invalid table alias '" + table + "'");
    }
    return ungrouped.stream()
        .filter(column -> !column.virtual())
        .filter(column -> table == null ? !column.hidden() : table.equals(column.table()))
        .map(column -> afterGrouping(column, star))
        .toList();
  }

  private Named afterGrouping(Named column, Node where) {
    if (columns == ungrouped) {
      return column;
    }
    Slot key = computed.get(column.slot().id());
    if (key == null) {
      throw new Refusal(where, "Expression not in GROUP BY key '" + column + "'");
    }
    return column.in(key);
  }

  /** Equal for expressions that differ only in how their names are spelled. */
  String key(Node expression) {
    Reference reference = referenceOf(expression);
    if (reference != null) {
      List<Named> found =
          ungrouped.stream()
              .filter(each -> find(List.of(each), reference, expression) != null)
              .toList();
      return found.size() == 1 ? found.get(0).slot().id() : "?" + reference;
    }
    String text =
        expression.is("Identifier")
            ? expression.name()
            : expression.kind().startsWith("KW_")
                ? expression.text().toLowerCase(Locale.ROOT)
                : expression.size() == 0 ? expression.text() : "";
    return expression.children().stream()
        .map(this::key)
        .collect(
            Collectors.joining(
                " ", "(" + expression.kind() + " " + text.length() + text + " ", ")"));
  }
}
