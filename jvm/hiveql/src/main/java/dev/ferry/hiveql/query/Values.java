package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Calls;
import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.function.Scalar;
import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc.ExprNodeDescEqualityWrapper;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** One statement's slots, and its expressions as SQL: DuckDB's operators, or else one call. */
final class Values {
  /** An operator may take several of the thousand levels that DuckDB allows a query. */
  private static final int DEEPEST = 50;

  private final Shelf shelf = new Shelf();
  private final Operators operators = new Operators(this::sqlOf, false);
  private final Operators asciiOperators = new Operators(this::sqlOf, true);
  private final Map<String, Slot> slots = new HashMap<>();
  private final Map<String, String> inlined = new HashMap<>();

  /** Equal expressions get equal SQL, which DuckDB computes or sorts by once. */
  private final Map<ExprNodeDescEqualityWrapper, String> calls = new HashMap<>();

  private final boolean usesOperators;
  private boolean needsOneThread;
  private boolean isJob;

  Values(boolean usesOperators) {
    this.usesOperators = usesOperators;
  }

  Shelf shelf() {
    return shelf;
  }

  /** Whether DuckDB's own operators and aggregates may stand in for Hive's. */
  boolean usesOperators() {
    return usesOperators;
  }

  boolean needsOneThread() {
    return needsOneThread;
  }

  /** Makes each function of the statement meet all its rows in order, on one instance. */
  void keepOrder() {
    needsOneThread = true;
  }

  /** Notes that Hive would run the statement as a job, and not just fetch its rows. */
  void markAsJob() {
    isJob = true;
  }

  /** A job's rows are printed from a file, so that a constant decimal too has its type's scale. */
  ExprNodeDesc printed(ExprNodeDesc value) {
    return isJob && Kinds.is(value.getTypeInfo(), "DECIMAL") && Slot.constantOf(value) != null
        ? inline(sql(value), value.getTypeInfo()).column()
        : value;
  }

  Slot newSlot(TypeInfo type) {
    return newSlot(type, null);
  }

  Slot newSlot(TypeInfo type, ConstantObjectInspector constant) {
    Slot slot = new Slot("s" + slots.size(), type, constant);
    slots.put(slot.id(), slot);
    return slot;
  }

  /** A slot that no relation has: its SQL is written wherever it is used. */
  Slot inline(String sql, TypeInfo type) {
    Slot slot = newSlot(type);
    inlined.put(slot.id(), sql);
    return slot;
  }

  boolean isInline(String id) {
    return inlined.containsKey(id);
  }

  private String sqlOf(String id) {
    return inlined.getOrDefault(id, id);
  }

  /** The slot that holds a value: a column's own, or a new one that is put in {@code added}. */
  Slot slot(ExprNodeDesc value, Relation input, Map<Slot, String> added) {
    if (value instanceof ExprNodeColumnDesc column && !isInline(column.getColumn())) {
      return slots.get(column.getColumn()).varying();
    }
    Slot slot = newSlot(value.getTypeInfo(), Slot.constantOf(value));
    added.put(slot, selected(value, input));
    return slot;
  }

  /** Null unless DuckDB can compute all of it. */
  private String operator(ExprNodeDesc value) {
    return mayUseOperators(value) || value instanceof ExprNodeColumnDesc
        ? operators.sql(value)
        : null;
  }

  private boolean mayUseOperators(ExprNodeDesc value) {
    return usesOperators && isWithin(value, DEEPEST);
  }

  private static boolean isWithin(ExprNodeDesc value, int depth) {
    return value.getChildren() == null
        || (depth > 0
            && value.getChildren().stream().allMatch(child -> isWithin(child, depth - 1)));
  }

  /** For a key or a condition, which DuckDB may move. */
  String sql(ExprNodeDesc value) {
    String operator = operator(value);
    if (operator != null) {
      return operator;
    }
    if (Expressions.of(value).isVolatile()) {
      return call(Scalar.value(value), true);
    }
    return calls.computeIfAbsent(
        new ExprNodeDescEqualityWrapper(value), key -> callUnlessAscii(value));
  }

  private String callUnlessAscii(ExprNodeDesc value) {
    String call = call(Scalar.value(value), false);
    String plain = mayUseOperators(value) ? asciiOperators.sql(value) : null;
    String guard = plain == null ? null : TextOperators.asciiGuard(value, plain, this::sqlOf);
    return guard == null
        ? call
        : "(CASE WHEN %s THEN %s ELSE %s END)".formatted(guard, plain, call);
  }

  /** For a value that is computed for each row of {@code input}. */
  String selected(ExprNodeDesc value, Relation input) {
    return runsOnEachRow(Expressions.of(value), input)
        ? call(Scalar.value(value), true)
        : sql(value);
  }

  String selected(Scalar scalar, Relation input) {
    return call(scalar, runsOnEachRow(scalar.expressions(), input));
  }

  /** Whether they must be called once for each row, and not once for each distinct one. */
  boolean runsOnEachRow(Expressions expressions, Relation input) {
    boolean followsOrder = input.isSorted() && expressions.callsUsersCode();
    if (followsOrder || expressions.isStateful()) {
      keepOrder();
    }
    return followsOrder || expressions.mayKeepState();
  }

  /** Whether leaving some rows out could change their values for the rest. */
  static boolean dependOnRows(List<ExprNodeDesc> values, Relation input) {
    Expressions all = new Expressions(values);
    return all.isVolatile() || (input.isSorted() && all.callsUsersCode());
  }

  String call(Scalar scalar, boolean isVolatile) {
    return (isVolatile ? Calls.VOLATILE : Calls.VALUE)
        + "("
        + arguments(scalar, scalar.expressions())
        + ")";
  }

  /** The SPEC of {@code subject}, and then the columns that the expressions read. */
  String arguments(Object subject, Expressions expressions) {
    List<String> arguments = inputs(expressions);
    arguments.add(0, shelf.put(subject));
    return String.join(", ", arguments);
  }

  List<String> inputs(Expressions expressions) {
    List<String> inputs = new ArrayList<>();
    for (Column input : expressions.inputs()) {
      inputs.add(sqlOf(input.name()));
    }
    return inputs;
  }
}
