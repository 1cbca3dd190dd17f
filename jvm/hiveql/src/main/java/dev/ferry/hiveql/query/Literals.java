package dev.ferry.hiveql.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Sql;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.Text;

/** Constants that Hive has computed, as SQL. */
final class Literals {
  private Literals() {}

  /** Null if it is no constant, or is one that only a call can give. */
  static String sql(ExprNodeDesc value, TypeInfo type) {
    ConstantObjectInspector constant = Slot.constantOf(value);
    if (constant == null) {
      return null;
    }
    Object carried = carried(constant, type);
    String cast = "::" + Carriers.sqlType(type);
    if (carried == null) {
      return "NULL" + cast;
    }
    return switch (Carriers.kindOf(type)) {
      case "BOOLEAN", "BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "DECIMAL" ->
          Sql.quoted(carried.toString()) + cast;
      case "STRING", "VARCHAR", "CHAR" ->
          new Text(carried.toString().getBytes(UTF_8)).equals(carried)
              ? Sql.quoted(carried.toString()) + cast
              : null;
      // Hive 2's calendar is Julian before 1582.
      case "DATE" ->
          carried.toString().matches("(19|[2-9]\\d)\\d\\d-\\d\\d-\\d\\d")
              ? Sql.quoted(carried.toString()) + cast
              : null;
      case "TIMESTAMP" ->
          "{'seconds': %s, 'nanos': %s}%s"
              .formatted(((List<?>) carried).get(0), ((List<?>) carried).get(1), cast);
      default -> null;
    };
  }

  /** Whether it is a constant that is not NULL as that type. */
  static boolean isPresent(ExprNodeDesc value, TypeInfo type) {
    ConstantObjectInspector constant = Slot.constantOf(value);
    return constant != null && carried(constant, type) != null;
  }

  /** A constant's Writable; or else null. */
  static Object valueOf(ExprNodeDesc value) {
    ConstantObjectInspector constant = Slot.constantOf(value);
    return constant == null ? null : constant.getWritableConstantValue();
  }

  private static Object carried(ConstantObjectInspector constant, TypeInfo type) {
    Object value = constant.getWritableConstantValue();
    return value == null ? null : Carriers.packer(constant, type, false).apply(value);
  }
}
