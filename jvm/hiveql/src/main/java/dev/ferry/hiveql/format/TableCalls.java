package dev.ferry.hiveql.format;

import java.util.Map;

/** The table functions through which DuckDB reads and writes tables. */
public final class TableCalls {
  static final String SCAN = "hive_scan";
  static final String WRITE = "hive_write";

  private static final String PACKAGE = TableCalls.class.getPackageName();

  /** The names of their classes. */
  public static final Map<String, String> CLASSES =
      Map.of(SCAN, PACKAGE + ".ScanCall", WRITE, PACKAGE + ".WriteCall");

  private TableCalls() {}
}
