package dev.ferry.hiveql.query;

import dev.ferry.hiveql.value.Carriers;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * Hive's arithmetic in DuckDB's SQL, where integers would not wrap nor a zero divisor give NULL.
 */
final class Arithmetic {
  private static final Map<String, String> SIGNS =
      Map.of(
          "GenericUDFOPPlus", "+",
          "GenericUDFOPMinus", "-",
          "GenericUDFOPMultiply", "*",
          "GenericUDFOPDivide", "/",
          "GenericUDFOPMod", "%");

  private Arithmetic() {}

  /** Null unless the function is arithmetic, over types for which DuckDB agrees. */
  static String sql(String function, TypeInfo result, List<TypeInfo> types, List<String> parts) {
    String sign = SIGNS.get(function);
    if (sign == null) {
      return null;
    }
    if (Kinds.isInteger(result) && types.stream().allMatch(Kinds::isInteger)) {
      String wide = Kinds.is(result, "LONG") ? "HUGEINT" : "BIGINT";
      String exact = apply(sign, parts, wide, wide);
      return sign.equals("%") ? exact + "::" + Carriers.sqlType(result) : wrapped(exact, result);
    }
    if (Kinds.is(result, "DOUBLE") && types.stream().allMatch(Kinds::widensToDouble)) {
      return sign.equals("%") ? null : apply(sign, parts, "DOUBLE", "DOUBLE");
    }
    // At the most digits, Hive may have given up some of the scale.
    if (Kinds.is(result, "DECIMAL")
        && Kinds.precision(result) < Kinds.MOST_DIGITS
        && types.stream().allMatch(Kinds::isExact)
        && "+-*".contains(sign)) {
      List<String> widened =
          types.stream()
              .map(type -> "DECIMAL(" + Kinds.precision(result) + ", " + Kinds.scale(type) + ")")
              .toList();
      return apply(sign, parts, widened.get(0), widened.get(1)) + "::" + Carriers.sqlType(result);
    }
    return null;
  }

  private static String apply(String sign, List<String> parts, String leftType, String rightType) {
    String right = parts.get(1) + "::" + rightType;
    return "(%s::%s %s %s)"
        .formatted(
            parts.get(0), leftType, sign, "/%".contains(sign) ? "nullif(" + right + ", 0)" : right);
  }

  /** The low bits of a wider integer, as Java's narrowing keeps them. */
  static String wrapped(String wider, TypeInfo type) {
    BigInteger half = BigInteger.ONE.shiftLeft(Kinds.bits(type) - 1);
    return "(((%s + %s) & %s) - %s)::%s"
        .formatted(
            wider, half, half.shiftLeft(1).subtract(BigInteger.ONE), half, Carriers.sqlType(type));
  }
}
