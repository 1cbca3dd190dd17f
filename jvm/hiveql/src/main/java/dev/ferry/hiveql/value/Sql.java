package dev.ferry.hiveql.value;

import java.util.Arrays;
import java.util.stream.Collectors;

/** Text in DuckDB's SQL. */
public final class Sql {
  private Sql() {}

  /** An expression that gives exactly this text. */
  public static String quoted(String text) {
    if (text.indexOf(0) < 0) {
      return "'" + text.replace("'", "''") + "'";
    }
    return Arrays.stream(text.split("\0", -1))
        .map(Sql::quoted)
        .collect(Collectors.joining(" || chr(0) || ", "(", ")"));
  }
}
