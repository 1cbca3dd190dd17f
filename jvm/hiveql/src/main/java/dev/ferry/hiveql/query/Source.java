package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import java.util.List;
import java.util.function.Predicate;

/** A table or view, as one mention in a query sees it. */
public interface Source {
  /** With the partitions' columns last. */
  List<Column> columns();

  /** How many of the columns are the partitions'. */
  default int partitionColumnCount() {
    return 0;
  }

  /** Null for a table. */
  default View view() {
    return null;
  }

  /**
   * A SELECT in DuckDB's SQL that gives a table's columns in their carriers, in order and under any
   * names. It may run on another connection, and more than once.
   *
   * @param wanted says whether the query needs a partition, given its values as Hive's standard
   *     Writables, with null for NULL
   * @param shelf holds what the SQL names until the statement ends
   */
  String sql(Predicate<List<Object>> wanted, Shelf shelf);

  /** The same, with INPUT__FILE__NAME as one more column. */
  default String sqlWithFileName(Predicate<List<Object>> wanted, Shelf shelf) {
    throw new Refusal("ferry hive does not support INPUT__FILE__NAME on this table");
  }

  /**
   * A query, and the database that its names are in. {@code selected} has the names that its
   * columns had at first, which picks them out if a table under a star has gained more.
   */
  record View(String query, String database, List<String> selected) {}
}
