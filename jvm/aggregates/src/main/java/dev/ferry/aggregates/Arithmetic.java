package dev.ferry.aggregates;

import dev.ferry.api.Call;
import dev.ferry.api.SqlType;

/** What sum and product share: the kinds of number, and their result types. */
enum Arithmetic {
  INTEGERS,
  FLOATS,
  DECIMALS;

  /** Refuses anything but one number, and sets the result type. */
  static Arithmetic of(Call call) {
    SqlType type = onlyArgument(call);
    return switch (type.id()) {
      case NULL, TINYINT, SMALLINT, INTEGER, BIGINT, UTINYINT, USMALLINT, UINTEGER -> INTEGERS;
      case FLOAT, DOUBLE -> FLOATS;
      case DECIMAL, UBIGINT, HUGEINT, UHUGEINT -> {
        call.returns(SqlType.decimal(Math.max(38, type.precision()), type.scale()));
        yield DECIMALS;
      }
      default -> throw new IllegalArgumentException("it takes a number, not " + type);
    };
  }

  static SqlType onlyArgument(Call call) {
    if (call.argumentTypes().size() != 1) {
      throw new IllegalArgumentException("it takes one argument");
    }
    return call.argumentTypes().get(0);
  }

  static ArithmeticException overflow(String what, SqlType type) {
    return new ArithmeticException("overflow: the " + what + " does not fit " + type);
  }
}
