package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** Hive 3.1's cost-based planner changes some results, in the statements that it takes. */
final class CostBased {
  private CostBased() {}

  static boolean takes(Node statement, HiveConf conf) {
    return Line.CURRENT == Line.V3_1
        && conf.getBoolean("hive.cbo.enable", true)
        && !statement.contains(CostBased::isBeyondIt);
  }

  private static boolean isBeyondIt(Node node) {
    if (node.is("TOK_LATERAL_VIEW", "TOK_LATERAL_VIEW_OUTER")) {
      return !node.child(0).child(0).child(0).child(0).name().equals("inline");
    }
    return node.is("TOK_CHARSETLITERAL", "TOK_TABLESPLITSAMPLE")
        || (node.is("TOK_INSERT")
            && node.find("TOK_SORTBY", "TOK_DISTRIBUTEBY", "TOK_CLUSTERBY") != null);
  }

  /** Between text and another type, IN compares as {@code =} does, and not as text. */
  static ExprNodeDesc rewrite(ExprNodeDesc value) {
    if (!(value instanceof ExprNodeGenericFuncDesc call)) {
      return value;
    }
    List<ExprNodeDesc> before = call.getChildren();
    List<ExprNodeDesc> after = before.stream().map(CostBased::rewrite).toList();
    if (Operators.functionOf(call).equals("GenericUDFIn")) {
      TypeInfo tested = after.get(0).getTypeInfo();
      TypeInfo first = after.get(1).getTypeInfo();
      if (Kinds.isText(tested) != Kinds.isText(first)
          && !Kinds.is(tested, "VOID")
          && !Kinds.is(first, "VOID")
          && Typing.comparedAs(tested, first) instanceof PrimitiveTypeInfo common) {
        after = after.stream().map(each -> Typing.cast(each, common)).toList();
      }
    }
    List<ExprNodeDesc> children = after;
    return IntStream.range(0, before.size()).allMatch(i -> before.get(i).equals(children.get(i)))
        ? call
        : Typing.call(FunctionRegistry.cloneGenericUDF(call.getGenericUDF()), children);
  }
}
