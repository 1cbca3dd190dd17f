package dev.ferry.hive;

import dev.ferry.hive.load.HiveFamily;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.frame.Frame;
import dev.ferry.runtime.plan.CallSite;
import dev.ferry.runtime.plan.Convention;
import dev.ferry.runtime.plan.Definition;
import dev.ferry.runtime.plan.Info;
import dev.ferry.runtime.plan.Kind;
import dev.ferry.runtime.plan.Plan;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.exec.UDAFEvaluator;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;

/** Recognises Hive's five kinds of function. Each line loads its own copy of this package. */
@SuppressWarnings("deprecation") // The older resolvers and UDAF are what it is here to run.
public final class HiveConvention implements Convention {
  /** Hive has no annotation for an aggregate that depends on how its rows are split. */
  private static final Set<String> APPROXIMATE =
      Set.of(
          "GenericUDAFApproximateDistinct",
          "GenericUDAFContextNGrams",
          "GenericUDAFHistogramNumeric",
          "GenericUDAFPercentileApprox",
          "GenericUDAFnGrams");

  private interface Binder {
    Plan bind(HiveCall site) throws Throwable;
  }

  private record Recognised(Info info, Wanted wanted, Binder binder) implements Definition {
    @Override
    public List<String> warnings() {
      return Warnings.of(wanted.type(), info, wanted.settings());
    }

    // Many that only inherit the annotation keep state.
    @Override
    public boolean declaresDeterminism() {
      return info.volatility() == Info.Volatility.DETERMINISTIC
          && wanted.type().getDeclaredAnnotation(UDFType.class) != null;
    }

    @Override
    public List<String> opens() {
      return HiveFamily.OPENS;
    }

    @Override
    public Statics statics() {
      return wanted.settings().has("isolation", "isolated")
          ? Statics.PER_INSTANCE
          : Statics.PER_JARS;
    }

    @Override
    public Plan bind(CallSite call) throws Throwable {
      if (StandIn.class.isAssignableFrom(wanted.type())) {
        return binder.bind(StandInCall.of(wanted.type(), wanted.settings(), call));
      }
      HiveCall site = new HiveCall(wanted.type(), wanted.settings(), call, true);
      try {
        return binder.bind(site);
      } catch (Failure e) {
        if (e.status() != Status.MISMATCH || !site.hasLengths()) {
          throw e;
        }
        // Statements often declare VARCHAR(n) for a class that takes only Hive's string.
        Frame.current().arm(false);
        return binder.bind(new HiveCall(wanted.type(), wanted.settings(), call, false));
      }
    }
  }

  @Override
  public Definition recognise(Wanted wanted) {
    Class<?> type = wanted.type();
    if (wanted.method() != null) {
      return null;
    }
    if (GenericUDF.class.isAssignableFrom(type)) {
      boolean deterministic = volatility(type, Kind.SCALAR) == Info.Volatility.DETERMINISTIC;
      return define(
          wanted,
          "GenericUDF",
          Kind.SCALAR,
          List.of(),
          site -> GenericPlan.bind(site, deterministic));
    }
    if (GenericUDTF.class.isAssignableFrom(type)) {
      return define(wanted, "GenericUDTF", Kind.TABLE, List.of(), UdtfPlan::bind);
    }
    if (GenericUDAFResolver.class.isAssignableFrom(type)
        || UDAF.class.isAssignableFrom(type)
        || StandIn.class.isAssignableFrom(type)) {
      return define(
          wanted,
          UDAF.class.isAssignableFrom(type) ? "UDAF" : "GenericUDAF",
          Kind.AGGREGATE,
          List.of(),
          UdafPlan::bind);
    }
    if (UDF.class.isAssignableFrom(type)
        && wanted.kind() != Kind.TABLE
        && Signatures.areHives(type, wanted.settings())) {
      return define(wanted, "UDF", Kind.SCALAR, Signatures.of(type), SimplePlan::bind);
    }
    if (GenericUDAFEvaluator.class.isAssignableFrom(type)
        || UDAFEvaluator.class.isAssignableFrom(type)) {
      throw Failure.mismatch(
          type.getName()
              + " is an evaluator; name the resolver or UDAF that picks it"
              + (type.getEnclosingClass() == null
                  ? ""
                  : ", " + type.getEnclosingClass().getName()));
    }
    return null;
  }

  private static Definition define(
      Wanted wanted, String family, Kind kind, List<Info.Signature> signatures, Binder binder) {
    Class<?> type = wanted.type();
    if (Modifier.isAbstract(type.getModifiers())) {
      throw Failure.mismatch(type.getName() + " is abstract");
    }
    if (Arrays.stream(type.getDeclaredConstructors())
        .allMatch(each -> each.getParameterCount() > 0)) {
      throw Failure.mismatch(type.getName() + " has no constructor without parameters");
    }
    Info own = Info.annotated(type, List.of(), "hive " + family, kind, signatures);
    Description text = type.getAnnotation(Description.class);
    UDFType traits = type.getAnnotation(UDFType.class);
    // It may list several names, as in "max, greatest".
    String name = text == null ? "" : text.name().split(",", -1)[0].strip();
    Info info =
        new Info(
            name.isEmpty() ? own.name() : name,
            own.convention(),
            text == null ? own.description() : text.value(),
            text == null ? own.details() : text.extended(),
            kind,
            volatility(type, kind),
            own.orderSensitive() || (traits != null && traits.impliesOrder()),
            own.approximate() || isApproximate(type),
            signatures);
    return new Recognised(info, wanted, binder);
  }

  static boolean isApproximate(Class<?> type) {
    return HiveCall.isHives(type) && APPROXIMATE.contains(type.getSimpleName());
  }

  // UDF and GenericUDF hand down their own annotation, which says deterministic.
  private static Info.Volatility volatility(Class<?> type, Kind kind) {
    UDFType traits = type.getAnnotation(UDFType.class);
    if (traits != null && traits.stateful()) {
      return Info.Volatility.STATEFUL;
    }
    return (traits == null ? kind == Kind.AGGREGATE : traits.deterministic())
        ? Info.Volatility.DETERMINISTIC
        : Info.Volatility.VOLATILE;
  }

  @Override
  public void forget(ClassLoader loader) {
    try {
      Caches.forget(loader);
    } catch (ReflectiveOperationException | LinkageError | OutOfMemoryError e) {
      // The classes then stay in memory, which is no reason to fail whoever let go of them.
    }
  }
}
