package dev.ferry.testing;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Codec;
import dev.ferry.api.OrderSensitive;
import dev.ferry.api.Reversible;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** Aggregates on ferry's own API, for the C suites. */
public final class Aggregates {
  private static final AtomicLong STEPS = new AtomicLong();

  private Aggregates() {}

  /** The adds, removes and merges since it was last asked. */
  public static long steps() {
    return STEPS.getAndSet(0);
  }

  /** A mutable state with a codec. Its result shows the order of its rows. */
  @OrderSensitive
  public static class Concat implements Aggregate<String, StringBuilder, String> {
    @Override
    public StringBuilder start() {
      return new StringBuilder();
    }

    @Override
    public StringBuilder add(StringBuilder state, String input) {
      STEPS.incrementAndGet();
      return state.append(input.toString());
    }

    @Override
    public StringBuilder merge(StringBuilder left, StringBuilder right) {
      STEPS.incrementAndGet();
      return left.length() == 0 ? right : left.append(right);
    }

    @Override
    public String finish(StringBuilder state) {
      return state.toString();
    }

    @Override
    public Codec<StringBuilder> codec() {
      return new Codec<>() {
        @Override
        public void write(StringBuilder state, DataOutput out) throws IOException {
          out.writeUTF(state.toString());
        }

        @Override
        public StringBuilder read(DataInput in) throws IOException {
          return new StringBuilder(in.readUTF());
        }

        @Override
        public String schema() {
          return System.getProperty("ferry.testing.schema", "1");
        }
      };
    }
  }

  public static final class ReversibleConcat extends Concat
      implements Reversible<String, StringBuilder, String> {
    @Override
    public StringBuilder remove(StringBuilder state, String input) {
      STEPS.incrementAndGet();
      return state.delete(0, input.length());
    }
  }

  /** Parametric in its input, with a record state that is not public. */
  public static final class Collect<T> implements Aggregate<T, Collect.Items<T>, List<T>> {
    record Items<T>(List<T> items) {}

    @Override
    public Items<T> start() {
      return new Items<>(new ArrayList<>());
    }

    @Override
    public Items<T> add(Items<T> state, T input) {
      state.items.add(input);
      return state;
    }

    @Override
    public Items<T> merge(Items<T> left, Items<T> right) {
      left.items.addAll(right.items);
      return left;
    }

    @Override
    public List<T> finish(Items<T> state) {
      return state.items;
    }
  }

  /** Two arguments, and a state with one of most kinds of part. */
  public static final class Tally implements Aggregate<Tally.Vote, Tally.Votes, String> {
    public enum Side {
      NONE,
      SOME
    }

    public record Vote(String name, long weight) {}

    @SuppressWarnings("ArrayRecordComponent")
    public record Votes(
        TreeMap<String, Long> weights, long[] total, Side side, LocalDate day, Votes first) {}

    @Override
    public Votes start() {
      return new Votes(new TreeMap<>(), new long[1], Side.NONE, null, null);
    }

    @Override
    public Votes add(Votes state, Vote vote) {
      state.weights.merge(vote.name, vote.weight, Long::sum);
      state.total[0] += vote.weight;
      return new Votes(state.weights, state.total, Side.SOME, LocalDate.EPOCH, start());
    }

    @Override
    public Votes merge(Votes left, Votes right) {
      right.weights.forEach((name, weight) -> left.weights.merge(name, weight, Long::sum));
      left.total[0] += right.total[0];
      return new Votes(left.weights, left.total, right.side, right.day, right.first);
    }

    @Override
    public String finish(Votes state) {
      return state.weights
          + " "
          + state.total[0]
          + " "
          + state.side
          + " "
          + state.day
          + " "
          + (state.first == null ? null : state.first.side);
    }
  }

  public static final class NoCodec extends Concat {
    @Override
    public Codec<StringBuilder> codec() {
      return null;
    }
  }

  /** Keeps as many bytes as each row says. */
  public static final class Hoard implements Aggregate<Integer, List<byte[]>, Integer> {
    @Override
    public List<byte[]> start() {
      return new ArrayList<>();
    }

    @Override
    public List<byte[]> add(List<byte[]> state, Integer bytes) {
      state.add(new byte[bytes]);
      return state;
    }

    @Override
    public List<byte[]> merge(List<byte[]> left, List<byte[]> right) {
      left.addAll(right);
      return left;
    }

    @Override
    public Integer finish(List<byte[]> state) {
      return state.size();
    }
  }
}
