package dev.ferry.hiveql.function;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFMacro;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector.Category;

/** Expressions as Hive typed them, over the columns of one row. */
public record Expressions(List<ExprNodeDesc> values) {
  public static Expressions of(ExprNodeDesc value) {
    return new Expressions(List.of(value));
  }

  /** The columns that they read, in the order in which a call passes them. */
  public List<Column> inputs() {
    Map<String, Column> found = new LinkedHashMap<>();
    values.forEach(
        value ->
            visit(
                value,
                part -> {
                  if (part instanceof ExprNodeColumnDesc column) {
                    found.putIfAbsent(
                        column.getColumn(), new Column(column.getColumn(), column.getTypeInfo()));
                  }
                }));
    return List.copyOf(found.values());
  }

  /** The nested columns that are read more than once, if a function may change one in place. */
  Set<String> inputsAtRisk() {
    Set<String> once = new HashSet<>();
    Set<String> again = new HashSet<>();
    for (ExprNodeDesc value : values) {
      visit(
          value,
          part -> {
            if (part instanceof ExprNodeColumnDesc column
                && column.getTypeInfo().getCategory() != Category.PRIMITIVE
                && !once.add(column.getColumn())) {
              again.add(column.getColumn());
            }
          });
    }
    boolean sorts =
        functions().stream()
            .anyMatch(function -> classOf(function).getSimpleName().contains("SortArray"));
    return sorts || callsUsersCode() ? again : Set.of();
  }

  /** Whether a function says that it may give another value for the same arguments. */
  public boolean isVolatile() {
    return functions().stream().anyMatch(function -> !isConsistent(function));
  }

  /** Whether a function says that its value depends on the rows before. */
  public boolean isStateful() {
    return functions().stream().anyMatch(FunctionRegistry::isStateful);
  }

  /** Many classes only inherit the annotation that calls them deterministic, and keep state. */
  public boolean mayKeepState() {
    return isVolatile()
        || functions().stream()
            .map(Expressions::classOf)
            .anyMatch(type -> !isHives(type) && type.getDeclaredAnnotation(UDFType.class) == null);
  }

  public boolean callsUsersCode() {
    return functions().stream().anyMatch(function -> !isHives(classOf(function)));
  }

  public static boolean isHives(Class<?> type) {
    return type.getClassLoader() == GenericUDF.class.getClassLoader();
  }

  /** The class that a function's author wrote. */
  public static Class<?> classOf(GenericUDF function) {
    return function instanceof GenericUDFBridge bridge ? bridge.getUdfClass() : function.getClass();
  }

  private static boolean isConsistent(GenericUDF function) {
    return Line.CURRENT == Line.V2_3
        ? FunctionRegistry.isDeterministic(function)
        : FunctionRegistry.isConsistentWithinQuery(function);
  }

  /** Those in the bodies of macros too. */
  List<GenericUDF> functions() {
    List<GenericUDF> found = new ArrayList<>();
    for (ExprNodeDesc value : values) {
      visit(
          value,
          part -> {
            if (part instanceof ExprNodeGenericFuncDesc call) {
              found.add(call.getGenericUDF());
              if (call.getGenericUDF() instanceof GenericUDFMacro macro) {
                found.addAll(of(macro.getBody()).functions());
              }
            }
          });
    }
    return found;
  }

  private static void visit(ExprNodeDesc value, Consumer<ExprNodeDesc> visitor) {
    visitor.accept(value);
    if (value.getChildren() != null) {
      value.getChildren().forEach(child -> visit(child, visitor));
    }
  }
}
