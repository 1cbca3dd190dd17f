package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.value.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;

/**
 * The functions of strings that DuckDB has too. Java counts UTF-16 units and has its own rules of
 * letter case, so some agree only on ASCII. Anything else gives null.
 */
final class TextOperators {
  /** A regular expression that matches only one text. */
  private static final Pattern LITERAL =
      Pattern.compile("([\\w \\t,;:/=&#@!~%<>-]|\\\\\\p{Punct})+");

  private TextOperators() {}

  static boolean needsAscii(String function) {
    return switch (function) {
      case "GenericUDFUpper", "GenericUDFLower", "UDFSubstr" -> true;
      case "GenericUDFInstr" -> Line.CURRENT == Line.V4_0;
      default -> false;
    };
  }

  static String sql(String function, List<ExprNodeDesc> arguments, List<String> parts) {
    if (!Kinds.is(arguments.get(0).getTypeInfo(), "STRING")) {
      return null;
    }
    String text = parts.get(0);
    boolean isAlone = parts.size() == 1;
    return switch (function) {
      case "GenericUDFTrim" -> isAlone ? "trim(" + text + ", ' ')" : null;
      case "GenericUDFLTrim" -> isAlone ? "ltrim(" + text + ", ' ')" : null;
      case "GenericUDFRTrim" -> isAlone ? "rtrim(" + text + ", ' ')" : null;
      case "GenericUDFSplit" -> split(text, textOf(arguments.get(1)));
      case "GenericUDFUpper" -> "upper(" + text + ")";
      case "GenericUDFLower" -> "lower(" + text + ")";
      case "GenericUDFInstr" ->
          parts.size() == 2 && !textOf(arguments.get(1)).isEmpty()
              ? "instr(" + text + ", " + parts.get(1) + ")::INTEGER"
              : null;
      case "UDFSubstr" -> substring(text, arguments);
      default -> null;
    };
  }

  /** A condition for the rows in which {@code sql}, which stands for {@code value}, is right. */
  static String asciiGuard(ExprNodeDesc value, String sql, UnaryOperator<String> columns) {
    List<ExprNodeDesc> delicate = new ArrayList<>();
    collectDelicate(value, delicate);
    List<String> checks = new ArrayList<>();
    for (Column input : new Expressions(delicate).inputs()) {
      if (Kinds.is(input.type(), "LIST", "MAP", "STRUCT", "UNION")) {
        return null;
      }
      if (Kinds.isText(input.type())) {
        String column = columns.apply(input.name());
        checks.add("strlen(%1$s) IS NOT DISTINCT FROM length(%1$s)".formatted(column));
      }
    }
    boolean hasPlainLiterals = sql.chars().allMatch(each -> each < 0x80);
    return checks.isEmpty() || !hasPlainLiterals ? null : String.join(" AND ", checks);
  }

  private static void collectDelicate(ExprNodeDesc value, List<ExprNodeDesc> calls) {
    if (needsAscii(Operators.functionOf(value))) {
      calls.add(value);
    } else if (value.getChildren() != null) {
      value.getChildren().forEach(child -> collectDelicate(child, calls));
    }
  }

  /** Empty unless it is a constant string. */
  private static String textOf(ExprNodeDesc value) {
    return Literals.valueOf(value) instanceof Text text ? text.toString() : "";
  }

  private static String split(String text, String pattern) {
    return pattern.length() < Byte.MAX_VALUE && LITERAL.matcher(pattern).matches()
        ? "string_split(" + text + ", " + Sql.quoted(pattern.replaceAll("\\\\(.)", "$1")) + ")"
        : null;
  }

  private static String substring(String text, List<ExprNodeDesc> arguments) {
    Object given =
        arguments.size() > 2
            ? Literals.valueOf(arguments.get(2))
            : new IntWritable(Integer.MAX_VALUE);
    if (!(Literals.valueOf(arguments.get(1)) instanceof IntWritable start)
        || !(given instanceof IntWritable length)
        || length.get() <= 0
        || start.get() == Integer.MIN_VALUE) {
      return null;
    }
    if (start.get() >= 0) {
      return "substr(" + text + ", " + Math.max(start.get(), 1) + ", " + length + ")";
    }
    // Hive gives nothing for a start before the text. It is written twice, so it may not be a call.
    return arguments.get(0).getChildren() != null
        ? null
        : "CASE WHEN strlen(%1$s) < %2$s THEN '' ELSE substr(%1$s, strlen(%1$s) - %2$s + 1, %3$s) END"
            .formatted(text, -start.get(), length);
  }
}
