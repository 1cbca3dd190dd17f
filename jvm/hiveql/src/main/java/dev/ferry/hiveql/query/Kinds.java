package dev.ferry.hiveql.query;

import dev.ferry.hiveql.value.Carriers;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.serde2.typeinfo.HiveDecimalUtils;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** The groups of types within which DuckDB treats carriers as Hive does values. */
final class Kinds {
  static final int MOST_DIGITS = 38;

  private static final List<String> INTEGERS = List.of("BYTE", "SHORT", "INT", "LONG");
  private static final Set<String> TEXTS = Set.of("STRING", "VARCHAR", "CHAR");

  private Kinds() {}

  static boolean is(TypeInfo type, String... kinds) {
    return List.of(kinds).contains(Carriers.kindOf(type));
  }

  static boolean isInteger(TypeInfo type) {
    return bits(type) > 0;
  }

  /** Zero unless it is an integer. */
  static int bits(TypeInfo type) {
    int rank = INTEGERS.indexOf(Carriers.kindOf(type));
    return rank < 0 ? 0 : Byte.SIZE << rank;
  }

  static boolean isExact(TypeInfo type) {
    return isInteger(type) || is(type, "DECIMAL");
  }

  static boolean isText(TypeInfo type) {
    return TEXTS.contains(Carriers.kindOf(type));
  }

  /** Whether DuckDB's cast to DOUBLE rounds as Java's does. */
  static boolean widensToDouble(TypeInfo type) {
    return isInteger(type) || is(type, "FLOAT", "DOUBLE");
  }

  static int scale(TypeInfo exact) {
    return HiveDecimalUtils.getScaleForType((PrimitiveTypeInfo) exact);
  }

  static int precision(TypeInfo exact) {
    return HiveDecimalUtils.getPrecisionForType((PrimitiveTypeInfo) exact);
  }

  /** Whether their carriers compare, with no cast, as Hive compares their values. */
  static boolean compare(TypeInfo left, TypeInfo right) {
    if (isExact(left) && isExact(right)) {
      int whole = Math.max(precision(left) - scale(left), precision(right) - scale(right));
      return whole + Math.max(scale(left), scale(right)) <= MOST_DIGITS;
    }
    return (isText(left) && isText(right))
        || (left.equals(right) && is(left, "BOOLEAN", "FLOAT", "DOUBLE", "DATE", "TIMESTAMP"));
  }
}
