package dev.ferry.hive;

import dev.ferry.api.Interval;
import dev.ferry.api.SqlType;
import dev.ferry.runtime.code.Code;
import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.code.Reflection;
import dev.ferry.runtime.convert.Decoder;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.kernel.Arguments;
import dev.ferry.runtime.plan.CallSite;
import dev.ferry.runtime.plan.Query;
import dev.ferry.runtime.plan.Settings;
import dev.ferry.runtime.plan.UserCode;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector.Category;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** One call site as Hive sees it: the class, an inspector for each argument, and a session. */
sealed class HiveCall permits StandInCall {
  private final Class<?> type;
  private final Settings settings;
  private final CallSite call;
  private final Session session;
  private final Task compiler;
  private final boolean withLengths;
  private final List<TypeInfo> types = new ArrayList<>();

  /** Without {@code withLengths}, VARCHAR(n) and CHAR(n) are Hive's string. */
  HiveCall(Class<?> type, Settings settings, CallSite call, boolean withLengths) throws Throwable {
    this.withLengths = withLengths;
    this.type = type;
    this.settings = settings;
    this.call = call;
    session = new Session(type.getName(), settings, call.query());
    compiler = newTask(Task.Side.COMPILER);
    if (settings.timed()) {
      // Loading Hive's classes would otherwise count against the function's first call.
      FunctionRegistry.getFunctionNames();
    }
    for (int i = 0; i < call.types().size(); i++) {
      types.add(typeOf(i));
    }
  }

  private TypeInfo typeOf(int index) throws Throwable {
    SqlType sql = call.types().get(index);
    // Hive has two types for what SQL calls INTERVAL, and only a constant tells which is meant.
    if (sql.id() == SqlType.Id.INTERVAL
        && call.isConstant(index)
        && call.constant(index, Interval.class) instanceof Interval value
        && value.months() != 0
        && value.days() == 0
        && value.time().isZero()) {
      return TypeInfoFactory.intervalYearMonthTypeInfo;
    }
    TypeInfo found = HiveTypes.toHive(sql, withLengths);
    if (found == null) {
      throw Failure.mismatch(
          "argument " + (index + 1) + " is " + sql + ", for which Hive has no type; cast it");
    }
    return found;
  }

  /** Whether a class comes with Hive. */
  static boolean isHives(Class<?> type) {
    return type.getClassLoader() == HiveCall.class.getClassLoader();
  }

  static boolean overrides(Class<?> type, Class<?> base, String method, Class<?>... parameters)
      throws NoSuchMethodException {
    return type.getMethod(method, parameters).getDeclaringClass() != base;
  }

  boolean isHives() {
    return isHives(type);
  }

  /** Whether merging partial results is known to give what one pass over the rows does. */
  boolean mergesExactly() {
    return (isHives() && !HiveConvention.isApproximate(type))
        || settings.has("hive.map.aggr", "true");
  }

  /** Hive's own switch for aggregating in one stage. */
  boolean runsInStages() {
    return !session.sets("hive.map.aggr", false);
  }

  /** Null if the arguments that cross are the function's own. */
  StandIn.Reader newReader() throws HiveException {
    return null;
  }

  /** The inspector of what crosses, for a result that this inspector reads. */
  ObjectInspector crossing(ObjectInspector result) {
    return result;
  }

  /** Turns such a result into what crosses. */
  UnaryOperator<Object> packer(ObjectInspector result) {
    return value -> value;
  }

  /** Whether Hive sees a varchar or char among the arguments. */
  boolean hasLengths() {
    return types.stream().anyMatch(each -> each.getTypeName().contains("char("));
  }

  Class<?> type() {
    return type;
  }

  Query query() {
    return call.query();
  }

  void enterCompiler() {
    compiler.enter();
  }

  /** Makes a task, and enters it. */
  Task newTask(Task.Side side) {
    Task task = new Task(session, side);
    task.enter();
    return task;
  }

  String className() {
    return type.getName();
  }

  Settings settings() {
    return settings;
  }

  Session session() {
    return session;
  }

  SqlType declared() {
    return call.declaredResult();
  }

  List<TypeInfo> types() {
    return new ArrayList<>(types);
  }

  int count() {
    return types.size();
  }

  SqlType sqlType(int index) {
    return call.types().get(index);
  }

  Decoder decoder(int index, boolean mayReuse) {
    boolean reuses = mayReuse && !settings.isTrial(Settings.Trial.FRESH_OBJECTS);
    return Inputs.toWritable(sqlType(index), HiveTypes.writable(types.get(index)), reuses);
  }

  /** New inspectors, with new copies of the constants, which a function may change. */
  ObjectInspector[] inspectors() throws Throwable {
    ObjectInspector[] inspectors = new ObjectInspector[count()];
    for (int i = 0; i < inspectors.length; i++) {
      inspectors[i] = inspector(i);
    }
    return inspectors;
  }

  private ObjectInspector inspector(int index) throws Throwable {
    ObjectInspector column = HiveTypes.writable(types.get(index));
    if (!call.isConstant(index)
        || column.getCategory() == Category.UNION
        || sqlType(index).id() == SqlType.Id.NULL) {
      return column;
    }
    try {
      return ObjectInspectorUtils.getConstantObjectInspector(
          column, call.constant(index, decoder(index, false), column));
    } catch (Failure e) {
      if (e.status() != Status.BAD_VALUE) {
        throw e;
      }
      // It fails the row instead, and only if the function asks for it.
      return column;
    }
  }

  <T> T instantiate(Class<T> base) throws Throwable {
    return instantiate(type, base);
  }

  <T> T instantiate(Class<?> actual, Class<T> base) throws Throwable {
    Constructor<?> constructor = actual.getDeclaredConstructor();
    return base.cast(UserCode.run(() -> Reflection.genericHandle(constructor).invoke()));
  }

  /** A task's object. If the compiler's cannot be copied, it is as its constructor leaves it. */
  <T> T copyOf(T planned, Class<T> base) throws Throwable {
    T made = instantiate(base);
    UserCode.run(() -> PlanCopy.fill(made, planned));
    return made;
  }

  /** Runs an author's step, in which an exception refuses the call. */
  <T> T mayRefuse(UserCode.Step<T> step) throws Throwable {
    try {
      return UserCode.mayRefuse(call, step);
    } catch (Failure e) {
      // A refusal that is meant, or a missing argument, is the caller's slip and needs no trace.
      boolean lacksArgument =
          e.getCause() instanceof IndexOutOfBoundsException past
              && String.valueOf(past.getMessage()).endsWith(" for length " + count());
      if (!lacksArgument
          && !(e.getCause() instanceof SemanticException meant && meant.getCause() == null)) {
        throw e;
      }
      String reason = lacksArgument ? "it needs more of them" : e.getCause().getMessage();
      throw Failure.mismatch(
          ("refused the arguments " + call + ": " + reason + usage()).replaceAll("\\s+", " "));
    }
  }

  /** The call that the description begins with, as in "_FUNC_(text, width) - Pads". */
  private String usage() {
    Description text = type.getAnnotation(Description.class);
    Matcher form = Pattern.compile("_FUNC_ ?(\\(.*?\\))").matcher(text == null ? "" : text.value());
    return form.find() ? "; its description has " + form.group(1) : "";
  }

  /** A plan's code key, from what it adds to the class and the types. */
  Object codeKey(Object... parts) {
    return Arrays.asList(
        type,
        types,
        settings.rounding(),
        settings.isTrial(Settings.Trial.FRESH_OBJECTS),
        Arrays.asList(parts));
  }

  /** Emits the reading of a row into an array that the kernel reuses. */
  Expr readAll(Code code, Arguments arguments) {
    Expr values =
        code.let(arguments.stages().start().field(Expr.newArray(Object.class, Expr.of(count()))));
    code.spread(
        count(),
        List.of(values, arguments.row()),
        (part, given, i) ->
            part.setElement(
                given.get(0),
                Expr.of(i),
                arguments.at(given.get(1)).read(part, i, decoder(i, true))));
    return values;
  }

  @Override
  public String toString() {
    return call.toString();
  }
}
