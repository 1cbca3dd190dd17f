package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Sql;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeFieldDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;

/**
 * The functions of Hive's for which DuckDB has an operator with the same values. Each method gives
 * null for anything else. A property test compares every one with Hive's own class.
 */
final class Operators {
  private static final Map<String, String> COMPARISONS =
      Map.of(
          "GenericUDFOPEqual", "=",
          "GenericUDFOPNotEqual", "<>",
          "GenericUDFOPLessThan", "<",
          "GenericUDFOPEqualOrLessThan", "<=",
          "GenericUDFOPGreaterThan", ">",
          "GenericUDFOPEqualOrGreaterThan", ">=",
          "GenericUDFOPEqualNS", "IS NOT DISTINCT FROM");

  /** Hive matches other patterns with a regular expression, in which a newline is special. */
  private static final Pattern PLAIN_LIKE = Pattern.compile("(%?)([^%_\\\\]+)(%?)");

  private final UnaryOperator<String> columns;
  private final boolean assumesAscii;

  /** {@code columns} gives the SQL of a slot's id. */
  Operators(UnaryOperator<String> columns, boolean assumesAscii) {
    this.columns = columns;
    this.assumesAscii = assumesAscii;
  }

  /** The simple name of the class of one of Hive's own functions, and otherwise "". */
  static String functionOf(ExprNodeDesc value) {
    if (!(value instanceof ExprNodeGenericFuncDesc call)) {
      return "";
    }
    Class<?> type = Expressions.classOf(call.getGenericUDF());
    return Expressions.isHives(type) ? type.getSimpleName() : "";
  }

  /** The operator of a comparison. */
  static String comparisonOf(ExprNodeDesc value) {
    return COMPARISONS.get(functionOf(value));
  }

  String sql(ExprNodeDesc value) {
    if (value instanceof ExprNodeColumnDesc column) {
      return columns.apply(column.getColumn());
    }
    String sql = Literals.sql(value, value.getTypeInfo());
    if (sql == null) {
      sql = value instanceof ExprNodeFieldDesc field ? field(field) : call(value);
    }
    return sql == null ? null : "(" + sql + ")";
  }

  private String field(ExprNodeFieldDesc field) {
    String whole = field.getIsList() ? null : sql(field.getDesc());
    if (whole == null) {
      return null;
    }
    List<String> names = Carriers.namesOf(field.getDesc().getTypeInfo());
    int index =
        IntStream.range(0, names.size())
            .filter(i -> names.get(i).equalsIgnoreCase(field.getFieldName()))
            .findFirst()
            .orElseThrow();
    return "struct_extract(" + whole + ", 'f" + index + "')";
  }

  private String call(ExprNodeDesc call) {
    String function = functionOf(call);
    if (function.isEmpty()) {
      return null;
    }
    List<ExprNodeDesc> arguments = call.getChildren();
    List<String> parts = arguments.stream().map(this::sql).toList();
    if (parts.isEmpty() || parts.stream().anyMatch(Objects::isNull)) {
      return null;
    }
    if (COMPARISONS.containsKey(function)) {
      return comparison(COMPARISONS.get(function), arguments, parts);
    }
    String ofText =
        assumesAscii || !TextOperators.needsAscii(function)
            ? TextOperators.sql(function, arguments, parts)
            : null;
    if (ofText != null) {
      return ofText;
    }
    List<TypeInfo> types = arguments.stream().map(ExprNodeDesc::getTypeInfo).toList();
    TypeInfo result = call.getTypeInfo();
    String first = parts.get(0);
    boolean isLogic = types.stream().allMatch(type -> Kinds.is(type, "BOOLEAN"));
    boolean isText = types.stream().allMatch(type -> Kinds.is(type, "STRING"));
    boolean isList = Kinds.is(types.get(0), "LIST");
    return switch (function) {
      case "GenericUDFOPAnd" -> isLogic ? String.join(" AND ", parts) : null;
      case "GenericUDFOPOr" -> isLogic ? String.join(" OR ", parts) : null;
      case "GenericUDFOPNot" -> isLogic ? "NOT " + first : null;
      case "GenericUDFOPNull" -> first + " IS NULL";
      case "GenericUDFOPNotNull" -> first + " IS NOT NULL";
      case "GenericUDFIn" ->
          areBounds(arguments)
              ? first + " IN (" + String.join(", ", parts.subList(1, parts.size())) + ")"
              : null;
      case "GenericUDFBetween" -> between(arguments, parts);
      case "GenericUDFIf", "GenericUDFWhen" -> choice(result, types, parts);
      case "GenericUDFCoalesce", "GenericUDFNvl" ->
          types.stream().allMatch(result::equals)
              ? "coalesce(" + String.join(", ", parts) + ")"
              : null;
      case "GenericUDFConcat" -> isText ? String.join(" || ", parts) : null;
      case "GenericUDFLength" -> isText ? "length(" + first + ")::INTEGER" : null;
      case "UDFLike" -> isText ? like(first, arguments.get(1)) : null;
      case "GenericUDFSize" -> isList ? "coalesce(len(" + first + "), -1)::INTEGER" : null;
      case "GenericUDFIndex" ->
          isList && Literals.valueOf(arguments.get(1)) instanceof IntWritable at && at.get() >= 0
              ? "list_extract(" + first + ", " + (at.get() + 1L) + ")"
              : null;
      case "UDFToShort", "UDFToInteger", "UDFToLong", "UDFToDouble" ->
          widens(types.get(0), result) ? first + "::" + Carriers.sqlType(result) : null;
      case "UDFToString", "GenericUDFToString" ->
          Kinds.isText(types.get(0)) || Kinds.isInteger(types.get(0)) ? first + "::VARCHAR" : null;
      default -> parts.size() == 2 ? Arithmetic.sql(function, result, types, parts) : null;
    };
  }

  private static boolean widens(TypeInfo from, TypeInfo to) {
    return Kinds.is(to, "DOUBLE")
        ? Kinds.widensToDouble(from)
        : Kinds.isInteger(from) && Kinds.bits(from) <= Kinds.bits(to);
  }

  private static String comparison(
      String operator, List<ExprNodeDesc> arguments, List<String> parts) {
    TypeInfo left = arguments.get(0).getTypeInfo();
    TypeInfo right = arguments.get(1).getTypeInfo();
    if (Kinds.compare(left, right)) {
      return parts.get(0) + " " + operator + " " + parts.get(1);
    }
    TypeInfo common = Typing.comparedAs(left, right);
    if (common == null || Kinds.is(common, "DECIMAL") || !Kinds.compare(common, common)) {
      return null;
    }
    String first = converted(arguments.get(0), parts.get(0), common);
    String second = converted(arguments.get(1), parts.get(1), common);
    return first == null || second == null ? null : first + " " + operator + " " + second;
  }

  private static String converted(ExprNodeDesc value, String sql, TypeInfo type) {
    if (value.getTypeInfo().equals(type)) {
      return sql;
    }
    if (Literals.isPresent(value, type)) {
      return Literals.sql(value, type);
    }
    return widens(value.getTypeInfo(), type) ? sql + "::" + Carriers.sqlType(type) : null;
  }

  /** Whether all but the first are constants, not NULL, that compare with it as they are. */
  private static boolean areBounds(List<ExprNodeDesc> arguments) {
    TypeInfo tested = arguments.get(0).getTypeInfo();
    // IN looks a value up by Java's equals, which tells zeros apart, and pads a char.
    return !Kinds.is(tested, "CHAR", "FLOAT", "DOUBLE")
        && arguments.stream()
            .skip(1)
            .allMatch(
                bound ->
                    Literals.isPresent(bound, bound.getTypeInfo())
                        && !Kinds.is(bound.getTypeInfo(), "CHAR")
                        && Kinds.compare(tested, bound.getTypeInfo()));
  }

  private static String between(List<ExprNodeDesc> arguments, List<String> parts) {
    if (!(Literals.valueOf(arguments.get(0)) instanceof BooleanWritable inverts)
        || !areBounds(arguments.subList(1, arguments.size()))) {
      return null;
    }
    return "%s %sBETWEEN %s AND %s"
        .formatted(parts.get(1), inverts.get() ? "NOT " : "", parts.get(2), parts.get(3));
  }

  /** The parts are conditions and values by turns, and perhaps a last value. */
  private static String choice(TypeInfo result, List<TypeInfo> types, List<String> parts) {
    StringBuilder sql = new StringBuilder("CASE");
    for (int i = 0; i < parts.size(); i++) {
      boolean isElse = i % 2 == 0 && i == parts.size() - 1;
      TypeInfo type = types.get(i);
      if (i % 2 == 0 && !isElse) {
        if (!Kinds.is(type, "BOOLEAN")) {
          return null;
        }
        sql.append(" WHEN ").append(parts.get(i));
      } else if (type.equals(result) || Kinds.is(type, "VOID")) {
        sql.append(isElse ? " ELSE " : " THEN ");
        sql.append(type.equals(result) ? parts.get(i) : "NULL::" + Carriers.sqlType(result));
      } else {
        return null;
      }
    }
    return sql.append(" END").toString();
  }

  private static String like(String text, ExprNodeDesc pattern) {
    if (!(Literals.valueOf(pattern) instanceof Text constant)) {
      return null;
    }
    Matcher plain = PLAIN_LIKE.matcher(constant.toString());
    return plain.matches() ? text + " LIKE " + Sql.quoted(plain.group()) : null;
  }
}
