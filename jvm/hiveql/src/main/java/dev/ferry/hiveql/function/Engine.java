package dev.ferry.hiveql.function;

import java.util.List;

/** The command's DuckDB. Each method runs one statement to its end, or throws its failure. */
public interface Engine {
  void run(String sql);

  /** All the rows of a small result whose columns are VARCHAR. NULL is null. */
  List<List<String>> rows(String sql);

  /** Writes a query's one VARCHAR column to standard output as it comes, and counts the rows. */
  long print(String sql);

  /** Makes later statements run on one thread, or again on as many as the user allows. */
  void useOneThread(boolean one);
}
