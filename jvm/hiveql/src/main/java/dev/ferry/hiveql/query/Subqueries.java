package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** EXISTS, IN and scalar subqueries. DuckDB finds the outer query's columns by their ids. */
final class Subqueries {
  private Subqueries() {}

  static Slot slot(Node node, Scope scope, Context context) {
    Values values = context.values();
    Node operator = node.child(0).size() == 0 ? null : node.child(0).child(0);
    Selection rows = Select.nested(node.child(1), context.within(scope));
    if (operator != null && operator.is("KW_EXISTS")) {
      return values.inline("(EXISTS " + rows.input().from() + ")", TypeInfoFactory.booleanTypeInfo);
    }
    if (operator != null && !operator.is("KW_IN")) {
      throw Refusal.unsupported(node, "ALL, ANY or SOME before a subquery");
    }
    if (rows.outputs().size() != 1) {
      throw new Refusal(node, "SubQuery can contain only 1 item in Select List");
    }
    TypeInfo type = rows.types().get(0);
    if (operator == null) {
      return values.inline("(" + rows.sql(values, List.of("value")) + ")", type);
    }
    ExprNodeDesc tested = Binder.type(node.child(2), scope, context);
    if (!Kinds.compare(tested.getTypeInfo(), type)) {
      TypeInfo common = Conditions.keyType(tested.getTypeInfo(), type);
      tested = Typing.cast(tested, common);
      rows = rows.castTo(List.of(common));
    }
    return values.inline(
        "(" + values.sql(tested) + " IN (" + rows.sql(values, List.of("value")) + "))",
        TypeInfoFactory.booleanTypeInfo);
  }
}
