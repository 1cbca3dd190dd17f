package dev.ferry.hiveql.query;

/** Where a query finds its tables and views. */
public interface Tables {
  /** The database that USE chose. */
  String currentDatabase();

  /** Both names are in lower case. Null if there is no such table. */
  Source find(String database, String name);
}
