package dev.ferry.hive;

import dev.ferry.runtime.frame.Frame;
import dev.ferry.runtime.plan.Accumulator;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * Aggregates in COMPLETE mode. Engines split rows as they please, so a state keeps its rows, as
 * Hive's shuffle does, and the evaluator sees them all at the end.
 */
@SuppressWarnings("deprecation") // Evaluators still take AggregationBuffer.
public final class CompleteAccumulator implements Accumulator {
  /** {@code rows} is null, one row's bytes or a Joined. The frames of a window share them. */
  private static final class State {
    Object rows;

    void append(Object more) {
      rows = rows == null ? more : more == null ? rows : new Joined(rows, more);
    }

    List<byte[]> inOrder() {
      List<byte[]> found = new ArrayList<>();
      Deque<Object> left = new ArrayDeque<>(rows == null ? List.of() : List.of(rows));
      while (!left.isEmpty()) {
        Object next = left.pop();
        if (next instanceof Joined joined) {
          left.push(joined.later);
          left.push(joined.earlier);
        } else {
          found.add((byte[]) next);
        }
      }
      return found;
    }
  }

  private record Joined(Object earlier, Object later) {}

  private final EvaluatorStage complete;
  private final StandIn.Reader reader;
  private final ValueCodec codec;
  private final UnaryOperator<Object> adapter;

  CompleteAccumulator(HiveCall site, Evaluators evaluators, Result result) throws Throwable {
    complete = evaluators.start(Mode.COMPLETE, null);
    adapter = result.adapter(site, complete.output);
    reader = site.newReader();
    List<String> names = IntStream.range(0, site.types().size()).mapToObj(i -> "_col" + i).toList();
    codec =
        new ValueCodec(
            site.className(),
            HiveTypes.writable(TypeInfoFactory.getStructTypeInfo(names, site.types())));
  }

  public StandIn.Reader reader() {
    return reader;
  }

  public Task task() {
    return complete.task;
  }

  public void add(Object state, Object[] row) throws IOException {
    ((State) state).append(codec.toBytes(row));
  }

  @Override
  public Object target() {
    return this;
  }

  @Override
  public Object start() {
    return new State();
  }

  @Override
  public Object merge(Object state, Object source) {
    ((State) state).append(((State) source).rows);
    return state;
  }

  @Override
  public void write(Object state, DataOutputStream out) throws IOException {
    StateBlocks.write(((State) state).inOrder(), out);
  }

  @Override
  public Object mergeWritten(Object given, DataInputStream in) throws IOException {
    State state = given == null ? new State() : (State) given;
    StateBlocks.read(in).forEach(state::append);
    return state;
  }

  @Override
  public Object finish(Object state) throws HiveException, IOException {
    complete.task.enter();
    List<byte[]> rows = ((State) state).inOrder();
    // Hive resets a buffer at its group's first row.
    AggregationBuffer buffer =
        rows.isEmpty() && !complete.isBridge()
            ? complete.evaluator.getNewAggregationBuffer()
            : complete.newBuffer();
    Frame frame = Frame.current();
    for (byte[] row : rows) {
      frame.checkpoint();
      complete.iterate(buffer, ((List<?>) codec.fromBytes(row)).toArray());
    }
    return adapter.apply(complete.terminate(buffer));
  }

  @Override
  @SuppressWarnings("try")
  public void close() throws IOException {
    try (StandIn.Reader last = reader) {
      complete.close();
    }
  }
}
