package dev.ferry.hive;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.plan.Query;
import dev.ferry.runtime.plan.UserCode;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** One call's evaluators: the one that Hive's compiler sees, and one for each task. */
@SuppressWarnings("deprecation") // The older resolvers and UDAF are what it is here to run.
final class Evaluators {
  private final HiveCall site;
  private final GenericUDAFEvaluator planned;

  /** The modes in which {@code planned} has been initialized, with the inputs of each. */
  private final Map<Mode, UserCode.Step<ObjectInspector[]>> history = new LinkedHashMap<>();

  Evaluators(HiveCall site) throws Throwable {
    this.site = site;
    planned = resolve();
  }

  Class<?> type() {
    return planned.getClass();
  }

  /**
   * Whether it runs as under OVER. Hive's own classes give the same values more cheaply without.
   */
  boolean isWindowed() {
    return site.query().windowed() && !site.mergesExactly();
  }

  boolean isDistinct() {
    return site.query().distinct() && !site.mergesExactly();
  }

  // A resolver may keep what it returns, so each evaluator comes from a new one.
  private GenericUDAFEvaluator resolve() throws Throwable {
    Object function = site.instantiate(Object.class);
    GenericUDAFResolver resolver =
        function instanceof UDAF legacy
            ? new GenericUDAFBridge(legacy)
            : (GenericUDAFResolver) function;
    // Told of OVER and DISTINCT, Hive's own classes would refuse to merge.
    boolean tells = !site.isHives() || !site.mergesExactly();
    Query query = site.query();
    GenericUDAFParameterInfo info =
        new SimpleGenericUDAFParameterInfo(
            site.inspectors(),
            tells && query.windowed(),
            // But count takes several arguments only with DISTINCT.
            (tells || site.inspectors().length > 1) && query.distinct(),
            query.allColumns());
    GenericUDAFEvaluator evaluator =
        site.mayRefuse(
            () ->
                resolver instanceof GenericUDAFResolver2 newer
                    ? newer.getEvaluator(info)
                    : resolver.getEvaluator(info.getParameters()));
    if (evaluator == null) {
      throw Failure.mismatch(site.className() + " has no evaluator for " + site);
    }
    return evaluator;
  }

  /** Initializes the compiler's evaluator. {@code partials} is null in the modes that take rows. */
  ObjectInspector plan(Mode mode, Partials partials) throws Throwable {
    ObjectInspector output = init(planned, mode, inputs(partials));
    history.put(mode, () -> inputs(partials));
    return output;
  }

  private ObjectInspector[] inputs(Partials partials) throws Throwable {
    return partials == null ? site.inspectors() : new ObjectInspector[] {partials.inspector()};
  }

  private ObjectInspector init(GenericUDAFEvaluator evaluator, Mode mode, ObjectInspector[] inputs)
      throws Throwable {
    ObjectInspector output = site.mayRefuse(() -> evaluator.init(mode, inputs));
    if (output == null) {
      throw Failure.mismatch(site.className() + " gave no inspector in mode " + mode);
    }
    return output;
  }

  /** Starts a task. Hive's window operator neither configures nor closes its evaluators. */
  EvaluatorStage start(Mode mode, Partials partials) throws Throwable {
    GenericUDAFEvaluator evaluator = forTask();
    Task task = site.newTask(mode == Mode.PARTIAL1 ? Task.Side.MAP : Task.Side.REDUCE);
    if (!isWindowed()) {
      task.configure(evaluator, GenericUDAFEvaluator.class, evaluator::configure);
    }
    return new EvaluatorStage(
        task, evaluator, mode, init(evaluator, mode, inputs(partials)), isWindowed());
  }

  /** Hive's plan holds the evaluator if that is Serializable or windowed, and else its name. */
  private GenericUDAFEvaluator forTask() throws Throwable {
    site.enterCompiler();
    GenericUDAFEvaluator made = resolve();
    if (made == planned) {
      made = site.instantiate(planned.getClass(), GenericUDAFEvaluator.class);
    }
    if ((planned instanceof Serializable || isWindowed())
        && !(made.getClass() == planned.getClass() && PlanCopy.fill(made, planned))) {
      for (Map.Entry<Mode, UserCode.Step<ObjectInspector[]>> step : history.entrySet()) {
        init(made, step.getKey(), step.getValue().run());
      }
    }
    return made;
  }
}
