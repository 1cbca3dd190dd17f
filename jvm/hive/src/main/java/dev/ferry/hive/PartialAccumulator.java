package dev.ferry.hive;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.plan.Accumulator;
import dev.ferry.runtime.plan.Settings;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;

/**
 * Aggregates as Hive's tasks do: rows in PARTIAL1, and the result from all the partial results in
 * FINAL. PARTIAL2 condenses them in between where the evaluator is known to have it.
 *
 * <p>A buffer meets only the mode that made it, and gives its partial result once. That is kept as
 * bytes, so no merge or finish can change a state through an object that they share.
 */
@SuppressWarnings("deprecation") // Evaluators still take AggregationBuffer.
public final class PartialAccumulator implements Accumulator {
  /** Hive seldom uses PARTIAL2, and many evaluators get it wrong. It is tried from this many on. */
  private static final int MANY_PARTIALS = 32;

  /** In the order of their rows: {@code partials} or {@code merged}, and then {@code rows}. */
  private static final class State {
    List<byte[]> partials;
    AggregationBuffer merged;
    AggregationBuffer rows;
  }

  private final HiveCall site;
  private final Evaluators evaluators;
  private final Partials partials;
  private final Result result;
  private final EvaluatorStage first;
  private final StandIn.Reader reader;
  private final ValueCodec firstCodec;
  private EvaluatorStage middle;
  private ValueCodec middleCodec;
  private EvaluatorStage last;
  private UnaryOperator<Object> adapter;

  /** The most partial results that a state keeps apart. */
  private int mostApart;

  /** For {@code ferry check}: a freed buffer is reset and used again, as in Hive's reducers. */
  private final boolean reuses;

  private AggregationBuffer spare;

  PartialAccumulator(HiveCall site, Evaluators evaluators, Partials partials, Result result)
      throws Throwable {
    this.site = site;
    this.evaluators = evaluators;
    this.partials = partials;
    this.result = result;
    first = evaluators.start(Mode.PARTIAL1, null);
    reader = site.newReader();
    firstCodec = new ValueCodec(site.className(), first.output);
    reuses = site.settings().isTrial(Settings.Trial.RESET_STATES);
    boolean trusted =
        site.isHives()
            || site.settings().audits()
            || site.session().sets("hive.groupby.skewindata", true);
    mostApart = trusted ? 1 : MANY_PARTIALS;
  }

  public GenericUDAFEvaluator evaluator() {
    return first.evaluator;
  }

  public StandIn.Reader reader() {
    return reader;
  }

  public Task task() {
    return first.task;
  }

  public AggregationBuffer rowBuffer(Object given) throws HiveException {
    State state = (State) given;
    if (state.rows == null) {
      state.rows = newRowBuffer();
    }
    return state.rows;
  }

  private AggregationBuffer newRowBuffer() throws HiveException {
    AggregationBuffer buffer = spare;
    if (buffer == null) {
      return first.newBuffer();
    }
    spare = null;
    first.evaluator.reset(buffer);
    return buffer;
  }

  @Override
  public boolean destroys() {
    return reuses;
  }

  @Override
  public void destroy(Object state) {
    if (reuses) {
      spare = ((State) state).rows;
    }
  }

  @Override
  public Object target() {
    return this;
  }

  @Override
  public Object start() {
    return new State();
  }

  private void sealRows(State state) throws Throwable {
    if (state.rows != null) {
      first.task.enter();
      byte[] partial = firstCodec.toBytes(first.terminate(state.rows));
      state.rows = null;
      append(state, partial);
    }
  }

  private void append(State state, byte[] partial) throws Throwable {
    if (state.merged == null) {
      if (state.partials == null) {
        state.partials = new ArrayList<>(1);
      }
      if (state.partials.size() < mostApart || !condenses(state.partials)) {
        state.partials.add(partial);
        return;
      }
      state.merged = mergeAll(middle, state.partials);
      state.partials = null;
    }
    // Another thread's accumulator may have begun this buffer.
    startMiddle();
    middle.task.enter();
    middle.merge(state.merged, partials.read(partial));
  }

  private void startMiddle() throws Throwable {
    if (middle == null) {
      middle = evaluators.start(Mode.PARTIAL2, partials);
      middleCodec = new ValueCodec(site.className(), middle.output);
    }
  }

  /** Whether PARTIAL2 works. The first time, the answer comes from trying it on the sample. */
  private boolean condenses(List<byte[]> sample) throws Throwable {
    if (middle != null) {
      return true;
    }
    boolean works;
    try {
      startMiddle();
      works =
          middle.output.getTypeName().equals(first.output.getTypeName())
              && (mostApart == 1 || keepsResult(sample));
    } catch (Exception e) {
      if (e instanceof Failure known && known.status() == Status.CANCELLED) {
        throw e;
      }
      works = false;
    }
    mostApart = works ? mostApart : Integer.MAX_VALUE;
    return works;
  }

  private boolean keepsResult(List<byte[]> sample) throws Throwable {
    int end = sample.size() - 1;
    byte[] condensed = condense(mergeAll(middle, sample.subList(0, end)));
    ValueCodec codec = new ValueCodec(site.className(), last().output);
    return Arrays.equals(
        codec.toBytes(last.terminate(mergeAll(last, sample))),
        codec.toBytes(last.terminate(mergeAll(last, List.of(condensed, sample.get(end))))));
  }

  private byte[] condense(AggregationBuffer merged) throws Throwable {
    startMiddle();
    middle.task.enter();
    return middleCodec.toBytes(middle.terminate(merged));
  }

  private EvaluatorStage last() throws Throwable {
    if (last == null) {
      EvaluatorStage started = evaluators.start(Mode.FINAL, partials);
      adapter = result.adapter(site, started.output);
      last = started;
    }
    return last;
  }

  private AggregationBuffer mergeAll(EvaluatorStage stage, List<byte[]> all) throws Throwable {
    stage.task.enter();
    AggregationBuffer buffer = stage.newBuffer();
    for (byte[] partial : all) {
      stage.merge(buffer, partials.read(partial));
    }
    return buffer;
  }

  private List<byte[]> partialsOf(Object given) throws Throwable {
    State state = (State) given;
    // Several threads may read one state at once.
    synchronized (state) {
      sealRows(state);
      if (state.merged != null) {
        byte[] partial = condense(state.merged);
        state.merged = null;
        append(state, partial);
      }
      return state.partials == null ? List.of() : state.partials;
    }
  }

  private Object appendAll(Object given, List<byte[]> all) throws Throwable {
    State state = given == null ? new State() : (State) given;
    sealRows(state);
    for (byte[] partial : all) {
      append(state, partial);
    }
    return state;
  }

  @Override
  public Object merge(Object state, Object source) throws Throwable {
    return appendAll(state, partialsOf(source));
  }

  @Override
  public void write(Object state, DataOutputStream out) throws Throwable {
    StateBlocks.write(partialsOf(state), out);
  }

  @Override
  public Object mergeWritten(Object state, DataInputStream in) throws Throwable {
    return appendAll(state, StateBlocks.read(in));
  }

  @Override
  public Object finish(Object state) throws Throwable {
    List<byte[]> all = partialsOf(state);
    if (all.isEmpty()) {
      // Over no rows, Hive's mapper still sends one partial result.
      first.task.enter();
      all = List.of(firstCodec.toBytes(first.terminate(newRowBuffer())));
    }
    AggregationBuffer buffer = mergeAll(last(), all);
    return adapter.apply(last.terminate(buffer));
  }

  @Override
  @SuppressWarnings("try")
  public void close() throws IOException {
    // Each closes even if another throws.
    try (StandIn.Reader fourth = reader;
        EvaluatorStage third = last;
        EvaluatorStage second = middle) {
      first.close();
    }
  }
}
