package dev.ferry.hiveql.syntax;

/** The line of Hive that this copy of the module runs on. */
public enum Line {
  V2_3,
  V3_1,
  V4_0;

  public static final Line CURRENT =
      has("ql/parse/ParseResult") ? V4_0 : has("serde2/io/TimestampWritableV2") ? V3_1 : V2_3;

  private static boolean has(String type) {
    return Line.class.getClassLoader().getResource("org/apache/hadoop/hive/" + type + ".class")
        != null;
  }
}
