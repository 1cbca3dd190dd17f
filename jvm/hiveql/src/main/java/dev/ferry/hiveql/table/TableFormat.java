package dev.ferry.hiveql.table;

import dev.ferry.hiveql.query.Source;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.util.List;

/**
 * A format that keeps its own account of a table's files and partitions, and commits its own
 * writes. The warehouse holds only such a table's definition. LOAD, MSCK and most of ALTER are
 * refused on it.
 */
public interface TableFormat {
  /** For messages. */
  String name();

  boolean owns(Table table);

  /**
   * Completes a table that CREATE TABLE is about to store. It has its location, and may have no
   * columns yet. If it {@code isFilled}, by CREATE TABLE AS, {@link #write} follows.
   */
  void create(Table table, boolean isFilled) throws IOException;

  /** Adds the columns that other writers have added, to a table that has just been looked up. */
  void refresh(Table table) throws IOException;

  Source source(Table table) throws IOException;

  /**
   * Commits the rows of an INSERT.
   *
   * @param query gives the carriers of all the columns as c0, c1 and so on, the partitions' last
   * @param fixed the values that the statement names for the first partition columns
   */
  void write(Table table, String query, List<String> fixed, boolean overwrite) throws IOException;

  /** Deletes all rows. */
  void truncate(Table table) throws IOException;
}
