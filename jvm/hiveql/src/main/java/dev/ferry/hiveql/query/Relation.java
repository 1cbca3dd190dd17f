package dev.ferry.hiveql.query;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Rows on their way through a query.
 *
 * @param sql a SELECT that has each column's slot. It is made last, when the filters above are
 *     known
 * @param scans those whose partitions a filter of these rows may rule out
 * @param isSorted whether the rows are in an order that the query asked for
 * @param usualOrder sort keys of the order that Hive's one reducer would give unasked
 */
record Relation(
    Supplier<String> sql,
    List<Named> columns,
    List<Scan> scans,
    boolean isSorted,
    List<String> usualOrder) {

  Relation(Supplier<String> sql, List<Named> columns) {
    this(sql, columns, List.of(), false, List.of());
  }

  /** As it stands after FROM. */
  String from() {
    return "(" + sql.get() + ")";
  }

  /** The same columns, from SQL that is made of {@link #from}. */
  Relation then(UnaryOperator<String> stage) {
    return new Relation(() -> stage.apply(from()), columns, scans, isSorted, usualOrder);
  }

  Relation where(List<String> conditions) {
    return conditions.isEmpty()
        ? this
        : then(from -> "SELECT * FROM " + from + " WHERE " + String.join(" AND ", conditions));
  }

  /** Adds slots, which have no names yet. */
  Relation plus(Map<Slot, String> added) {
    return added.isEmpty() ? this : then(from -> "SELECT *, " + list(added) + " FROM " + from);
  }

  static String list(Map<Slot, String> values) {
    return values.entrySet().stream()
        .map(value -> value.getValue() + " AS " + value.getKey().id())
        .collect(Collectors.joining(", "));
  }

  Relation named(List<Named> names) {
    return new Relation(sql, names, scans, isSorted, usualOrder);
  }

  /** For a step whose result depends on which other rows it meets. */
  Relation withoutPruning() {
    return new Relation(sql, columns, List.of(), isSorted, usualOrder);
  }

  Relation usuallyBy(List<String> keys) {
    return new Relation(sql, columns, scans, isSorted, keys);
  }

  Relation sortedBy(List<String> keys) {
    return new Relation(
        () -> "SELECT * FROM " + from() + " ORDER BY " + String.join(", ", keys),
        columns,
        scans,
        true,
        List.of());
  }

  Relation limited(long count, long skipped) {
    return then(from -> "SELECT * FROM " + from + " LIMIT " + count + " OFFSET " + skipped)
        .withoutPruning();
  }
}
