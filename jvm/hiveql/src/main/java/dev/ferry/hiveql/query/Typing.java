package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.RowResolver;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.parse.UnparseTranslator;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.SettableUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPAnd;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector.Category;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** Asks Hive's type checker and its registry of functions. */
final class Typing {
  private static final String PARSE = "org.apache.hadoop.hive.ql.parse.";

  private static final int BUNDLE = 128;

  private Typing() {}

  /**
   * Types an expression whose columns all have plain names, which are the keys of {@code slots}.
   */
  static ExprNodeDesc check(Node expression, Map<String, Slot> slots, boolean allowsState) {
    RowResolver row = new RowResolver();
    slots.forEach((name, slot) -> row.put("", name, columnOf(slot)));
    try {
      return check(expression, row, allowsState);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw Refusal.of(expression, (Exception) e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Hive's type checker has no entry that ferry knows", e);
    } catch (Refusal e) {
      throw Refusal.of(expression, e);
    }
  }

  private static ColumnInfo columnOf(Slot slot) {
    return slot.constant() instanceof ConstantObjectInspector constant
            && (constant.getCategory() == Category.PRIMITIVE
                || constant.getWritableConstantValue() != null)
        ? new ColumnInfo(slot.id(), constant, "", false)
        : new ColumnInfo(slot.id(), slot.type(), "", false);
  }

  // Hive 4 moved both classes.
  private static ExprNodeDesc check(Node expression, RowResolver row, boolean allowsState)
      throws ReflectiveOperationException {
    boolean moved = Line.CURRENT == Line.V4_0;
    Class<?> contexts = Class.forName(PARSE + (moved ? "type.TypeCheckCtx" : "TypeCheckCtx"));
    Object context =
        contexts
            .getConstructor(RowResolver.class, boolean.class, boolean.class)
            .newInstance(row, false, false);
    contexts.getMethod("setAllowStatefulFunctions", boolean.class).invoke(context, allowsState);
    contexts.getMethod("setAllowDistinctFunctions", boolean.class).invoke(context, false);
    contexts
        .getMethod("setUnparseTranslator", UnparseTranslator.class)
        .invoke(context, new UnparseTranslator(SessionState.get().getConf()));
    Map<?, ?> typed =
        (Map<?, ?>)
            Class.forName(PARSE + (moved ? "type.ExprNodeTypeCheck" : "TypeCheckProcFactory"))
                .getMethod("genExprNode", ASTNode.class, contexts)
                .invoke(null, easyToWalk(expression).ast(), context);
    if (typed.get(expression.ast()) instanceof ExprNodeDesc value) {
      return value;
    }
    throw new Refusal(String.valueOf(contexts.getMethod("getError").invoke(context)));
  }

  /**
   * Hive's walker looks through all of a node's children after each one that it visits, which is
   * slow for a long IN or VALUES. So it meets those first in small bundles, under a kind of node
   * that it does not type.
   */
  private static Node easyToWalk(Node expression) {
    List<Node> bundles = new ArrayList<>();
    bundle(expression, bundles);
    if (bundles.isEmpty()) {
      return expression;
    }
    bundles.add(expression);
    return Node.of("TOK_TABNAME", "", bundles);
  }

  private static void bundle(Node node, List<Node> bundles) {
    List<Node> children = node.children();
    children.forEach(child -> bundle(child, bundles));
    for (int at = 0; children.size() > BUNDLE && at < children.size(); at += BUNDLE) {
      bundles.add(
          Node.of("TOK_TABNAME", "", children.subList(at, Math.min(at + BUNDLE, children.size()))));
    }
  }

  /** The function that a call names; or null, as for a cast or any node that is no call. */
  static FunctionInfo functionOf(Node call) {
    if (!call.isCall() || !call.child(0).is("Identifier")) {
      return null;
    }
    return functionOf(call.child(0).name(), call);
  }

  static FunctionInfo functionOf(String name, Node where) {
    try {
      return FunctionRegistry.getFunctionInfo(name);
    } catch (SemanticException e) {
      throw Refusal.of(where, e);
    }
  }

  /** As CAST would. */
  static ExprNodeDesc cast(ExprNodeDesc value, TypeInfo type) {
    TypeInfo from = value.getTypeInfo();
    if (from.equals(type)) {
      return value;
    }
    if (Kinds.is(from, "VOID") && Slot.constantOf(value) != null) {
      return type.getCategory() == Category.PRIMITIVE
          ? new ExprNodeConstantDesc(type, null)
          : call(new Absent(type), List.of());
    }
    if (type.getCategory() != Category.PRIMITIVE || from.getCategory() != Category.PRIMITIVE) {
      throw new Refusal("Cannot convert " + from + " to " + type);
    }
    try {
      GenericUDF cast =
          FunctionRegistry.getFunctionInfo(TypeInfoUtils.getBaseName(type.getTypeName()))
              .getGenericUDF();
      if (cast instanceof SettableUDF settable) {
        settable.setTypeInfo(type);
      }
      return call(cast, List.of(value));
    } catch (SemanticException | Refusal e) {
      throw new Refusal(0, "Cannot convert " + from + " to " + type, e);
    }
  }

  /** Lazy, from the left. */
  static ExprNodeDesc and(List<ExprNodeDesc> conditions) {
    return conditions.size() == 1 ? conditions.get(0) : call(new GenericUDFOPAnd(), conditions);
  }

  static ExprNodeDesc call(GenericUDF function, List<ExprNodeDesc> arguments) {
    try {
      return ExprNodeGenericFuncDesc.newInstance(function, new ArrayList<>(arguments));
    } catch (SemanticException e) {
      throw new Refusal(0, e.getMessage(), e);
    }
  }

  /** Null if Hive has no rule for the two. */
  static TypeInfo comparedAs(TypeInfo left, TypeInfo right) {
    return FunctionRegistry.getCommonClassForComparison(left, right);
  }
}
