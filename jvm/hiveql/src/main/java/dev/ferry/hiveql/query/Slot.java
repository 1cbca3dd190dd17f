package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Expressions;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * A column of the translated SQL. No two in a statement have one id, so SQL needs no table names.
 *
 * @param constant null unless Hive would know its value, which some functions require
 */
record Slot(String id, TypeInfo type, ObjectInspector constant) {
  ExprNodeDesc column() {
    return new ExprNodeColumnDesc(type, id, "", false);
  }

  /** As it is where some rows get NULL in its place. */
  Slot varying() {
    return new Slot(id, type, null);
  }

  /** Null if the expression is not a constant. */
  static ConstantObjectInspector constantOf(ExprNodeDesc value) {
    Expressions whole = Expressions.of(value);
    return value.getWritableObjectInspector() instanceof ConstantObjectInspector constant
            && whole.inputs().isEmpty()
            && !whole.isVolatile()
        ? constant
        : null;
  }
}
