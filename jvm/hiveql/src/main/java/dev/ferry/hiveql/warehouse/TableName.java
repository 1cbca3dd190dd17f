package dev.ferry.hiveql.warehouse;

/** Both parts are in lower case. */
public record TableName(String database, String table) {
  @Override
  public String toString() {
    return database + "." + table;
  }
}
