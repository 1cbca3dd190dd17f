package dev.ferry.hive;

import dev.ferry.api.SqlType;
import dev.ferry.runtime.convert.Encoder;
import dev.ferry.runtime.error.Failure;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ReflectionStructObjectInspector;

/**
 * A call's result: its SQL type, and how to write it.
 *
 * <p>One loop serves all instances, so it is built on the inspector that binding gave. That holds
 * for Hive's standard inspectors, which keep no state. A function's own inspector reads each result
 * itself, into a standard copy.
 */
final class Result {
  private final String function;
  private final boolean standard;
  private final Object shape;
  private final SqlType own;
  private final SqlType type;
  private final Outputs.Output output;

  Result(HiveCall site, ObjectInspector inspector, SqlType declared) {
    function = site.className();
    if (inspector == null) {
      throw Failure.mismatch(function + " gave no inspector for its result");
    }
    standard = isStandard(inspector);
    shape = shapeOf(inspector);
    own = HiveTypes.toSql(inspector);
    type = declared != null && declared.isConcrete() ? declared : own;
    output =
        new Outputs(function, site.settings().conversions(RoundingMode.HALF_UP))
            .of(standard ? inspector : HiveTypes.writable(inspector), type);
    if (output == null) {
      throw Failure.mismatch(
          function
              + " gives "
              + own
              + " for "
              + site
              + ", which does not fit the declared "
              + type);
    }
  }

  private static boolean isStandard(ObjectInspector inspector) {
    Class<?> type = inspector.getClass();
    return type.getName().startsWith(ObjectInspector.class.getPackageName() + ".")
        && (inspector instanceof PrimitiveObjectInspector
            || type == ReflectionStructObjectInspector.class
            || type.getSimpleName().startsWith("Standard"))
        && HiveTypes.partsOf(inspector).stream().allMatch(Result::isStandard);
  }

  /** Equal for inspectors that the same code can stand in for. */
  private static Object shapeOf(ObjectInspector inspector) {
    if (!isStandard(inspector)) {
      return inspector.getTypeName();
    }
    return List.of(
        inspector instanceof ReflectionStructObjectInspector ? inspector : inspector.getClass(),
        inspector.getTypeName(),
        HiveTypes.partsOf(inspector).stream().map(Result::shapeOf).toList());
  }

  SqlType type() {
    return type;
  }

  Object shape() {
    return shape;
  }

  /** An encoder for values of static type {@code given}. */
  Encoder encoder(Class<?> given) {
    return new Encoder(given, output::write);
  }

  /** What one instance's results pass through on their way to the encoder. */
  UnaryOperator<Object> adapter(ObjectInspector inspector) {
    if (inspector == null || !shapeOf(inspector).equals(shape)) {
      throw Failure.mismatch(
          function
              + " promised "
              + own
              + " when it was bound, and now gives another inspector"
              + (inspector == null ? "" : ", of " + inspector.getTypeName()));
    }
    if (own.id() == SqlType.Id.NULL) {
      return value -> null;
    }
    return standard ? value -> value : new ValueCodec(function, inspector)::standardCopy;
  }

  /** The same for an aggregate, whose result may cross in another form. */
  UnaryOperator<Object> adapter(HiveCall site, ObjectInspector inspector) {
    UnaryOperator<Object> packer = site.packer(inspector);
    UnaryOperator<Object> adapter = adapter(site.crossing(inspector));
    return value -> adapter.apply(packer.apply(value));
  }

  /** Whether {@link #adapter} does anything. */
  boolean needsAdapter() {
    return !standard || own.id() == SqlType.Id.NULL;
  }
}
