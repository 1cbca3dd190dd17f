package dev.ferry.hiveql.function;

import java.util.Map;

/** The functions that translated SQL calls. Each takes a SPEC from a {@link Shelf} first. */
public final class Calls {
  public static final String VALUE = "hive_value";
  public static final String VOLATILE = "hive_volatile";
  public static final String AGGREGATE = "hive_aggregate";
  public static final String TABLE = "hive_table";

  private static final String PACKAGE = Calls.class.getPackageName();

  /** The classes of DuckDB's scalar and aggregate functions, by name. */
  public static final Map<String, String> FUNCTIONS =
      Map.of(
          VALUE, PACKAGE + ".ValueCall",
          VOLATILE, PACKAGE + ".VolatileCall",
          AGGREGATE, PACKAGE + ".AggregateCall");

  /** The classes behind ferry_rows. */
  public static final Map<String, String> TABLES = Map.of(TABLE, PACKAGE + ".TableCall");

  private Calls() {}
}
