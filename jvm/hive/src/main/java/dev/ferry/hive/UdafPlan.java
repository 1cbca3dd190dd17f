package dev.ferry.hive;

import dev.ferry.hive.scan.Bytecode;
import dev.ferry.runtime.code.Code;
import dev.ferry.runtime.code.Expr;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.frame.Frame;
import dev.ferry.runtime.kernel.Arguments;
import dev.ferry.runtime.plan.Accumulator;
import dev.ferry.runtime.plan.AggregatePlan;
import org.apache.hadoop.hive.ql.exec.WindowFunctionDescription;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** A GenericUDAF resolver of either generation, or a UDAF. */
final class UdafPlan extends HivePlan implements AggregatePlan {
  private final Evaluators evaluators;

  /** Null if the aggregate runs in one stage. */
  private final Partials partials;

  private final String addsBy;

  private UdafPlan(HiveCall site, Evaluators evaluators, Partials partials) throws Throwable {
    super(
        site,
        site.crossing(evaluators.plan(partials == null ? Mode.COMPLETE : Mode.FINAL, partials)));
    this.evaluators = evaluators;
    this.partials = partials;
    addsBy = EvaluatorStage.hasOwnAggregate(evaluators.type()) ? "aggregate" : "iterate";
  }

  static UdafPlan bind(HiveCall site) throws Throwable {
    WindowFunctionDescription window = site.type().getAnnotation(WindowFunctionDescription.class);
    if (site.query().windowed() && window != null && window.pivotResult()) {
      throw Failure.mismatch(
          site.className()
              + " gives a value for each row of a partition, which only Hive's window operator"
              + " can spread; use the engine's own window function");
    }
    Evaluators evaluators = new Evaluators(site);
    if (!site.runsInStages()
        || evaluators.isDistinct()
        || evaluators.isWindowed()
        || (!site.isHives() && Bytecode.isStub(evaluators.type(), "merge"))) {
      return new UdafPlan(site, evaluators, null);
    }
    ObjectInspector partial;
    try {
      partial = evaluators.plan(Mode.PARTIAL1, null);
    } catch (Failure e) {
      if (e.status() != Status.MISMATCH) {
        throw e;
      }
      Frame.current().arm(false);
      return new UdafPlan(site, new Evaluators(site), null);
    }
    return new UdafPlan(
        site, evaluators, new Partials(site.className(), partial, evaluators.type()));
  }

  @Override
  public Accumulator open() throws Throwable {
    return partials == null
        ? new CompleteAccumulator(site, evaluators, result)
        : new PartialAccumulator(site, evaluators, partials, result);
  }

  @Override
  public Expr add(Code code, Arguments arguments, Expr state) {
    Expr values = site.readAll(code, arguments);
    if (site instanceof StandInCall) {
      Class<?> type = partials == null ? CompleteAccumulator.class : PartialAccumulator.class;
      Expr reader = arguments.stages().start().field(arguments.target(type).call("reader"));
      Task.enterBeforeRows(arguments, arguments.target(type).call("task"));
      values = code.let(reader.call("read", values));
    }
    if (partials == null) {
      code.run(arguments.target(CompleteAccumulator.class).call("add", state, values));
    } else {
      // The call is emitted here so that each loop has its own profile of the evaluator.
      Expr accumulator = arguments.target(PartialAccumulator.class);
      Task.enterBeforeRows(arguments, accumulator.call("task"));
      Expr evaluator = arguments.stages().start().field(accumulator.call("evaluator"));
      code.run(evaluator.call(addsBy, accumulator.call("rowBuffer", state), values));
    }
    return state;
  }

  @Override
  public Object codeKey() {
    return site.codeKey(result.shape(), partials == null, addsBy, site.getClass());
  }

  @Override
  public String stateSchema() {
    String schema =
        partials == null ? " rows" : " partials of " + partials.inspector().getTypeName();
    // Some Writables changed their bytes between lines. All three kinds of text have the same.
    return (Calendars.isOld() ? "TimestampWritable" : "TimestampWritableV2")
        + (site.hasLengths() ? schema.replaceAll("\\b(var)?char\\(\\d+\\)", "string") : schema);
  }
}
