package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * EXISTS, IN, ALL, ANY and scalar subqueries. DuckDB finds the outer query's columns by their ids.
 */
final class Subqueries {
  private static final Map<String, String> SIGNS =
      Map.of(
          "EQUAL", "=",
          "NOTEQUAL", "<>",
          "LESSTHAN", "<",
          "LESSTHANOREQUALTO", "<=",
          "GREATERTHAN", ">",
          "GREATERTHANOREQUALTO", ">=");

  private Subqueries() {}

  static Slot slot(Node node, Scope scope, Context context) {
    Values values = context.values();
    Node operator = node.child(0).size() == 0 ? null : node.child(0).child(0);
    Selection rows = Select.nested(node.child(1), context.within(scope));
    if (operator != null && operator.is("KW_EXISTS")) {
      return values.inline("(EXISTS " + rows.input().from() + ")", TypeInfoFactory.booleanTypeInfo);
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
        "(%s %s (%s))"
            .formatted(values.sql(tested), test(node.child(0)), rows.sql(values, List.of("value"))),
        TypeInfoFactory.booleanTypeInfo);
  }

  private static String test(Node operator) {
    if (operator.child(0).is("KW_IN")) {
      return "IN";
    }
    String sign = SIGNS.get(operator.last().kind());
    if (sign == null) {
      throw Refusal.unsupported(operator, operator.last().text() + " before a subquery");
    }
    return sign + (operator.child(0).is("KW_ALL") ? " ALL" : " ANY");
  }
}
