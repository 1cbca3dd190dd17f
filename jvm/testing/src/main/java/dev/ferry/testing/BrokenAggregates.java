package dev.ferry.testing;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Codec;
import dev.ferry.api.Reversible;
import dev.ferry.api.SkipNulls;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Aggregates with one fault each, for {@code ferry check} to find. */
@SuppressWarnings("SameNameButDifferent") // Doris and StarRocks both name the state class State.
public final class BrokenAggregates {
  private BrokenAggregates() {}

  public record Mean(double value, long count) {}

  @SkipNulls
  public static class MeanOfMeans implements Aggregate<Double, Mean, Double> {
    @Override
    public Mean start() {
      return new Mean(0, 0);
    }

    @Override
    public Mean add(Mean mean, Double value) {
      return new Mean(mean.value + (value - mean.value) / (mean.count + 1), mean.count + 1);
    }

    @Override
    public Mean merge(Mean left, Mean right) {
      if (left.count == 0 || right.count == 0) {
        return left.count == 0 ? right : left;
      }
      return new Mean((left.value + right.value) / 2, left.count + right.count);
    }

    @Override
    public Double finish(Mean mean) {
      return mean.count == 0 ? null : mean.value;
    }
  }

  /** Adding looks at the count, and merging takes the empty state's zero for a value. */
  @SkipNulls
  public static class MinimumWithZero extends MeanOfMeans {
    @Override
    public Mean add(Mean least, Double value) {
      return new Mean(least.count == 0 ? value : Math.min(least.value, value), least.count + 1);
    }

    @Override
    public Mean merge(Mean left, Mean right) {
      return new Mean(Math.min(left.value, right.value), left.count + right.count);
    }
  }

  /** Depends on the order of its rows, and does not say so. */
  @SkipNulls
  public static class UnmarkedLast extends MeanOfMeans {
    @Override
    public Mean add(Mean last, Double value) {
      return new Mean(value, 1);
    }

    @Override
    public Mean merge(Mean left, Mean right) {
      return right.count > 0 ? right : left;
    }
  }

  abstract static class Total implements Aggregate<Long, long[], Long> {
    @Override
    public long[] start() {
      return new long[1];
    }

    @Override
    public long[] add(long[] total, Long value) {
      total[0] += value;
      return total;
    }

    @Override
    public long[] merge(long[] left, long[] right) {
      left[0] += right[0];
      return left;
    }

    @Override
    public Long finish(long[] total) {
      return total[0];
    }
  }

  /** Its codec keeps 32 of the 64 bits. */
  @SkipNulls
  public static class NarrowCodec extends Total {
    @Override
    public Codec<long[]> codec() {
      return new Codec<>() {
        @Override
        public void write(long[] total, DataOutput out) throws IOException {
          out.writeInt((int) total[0]);
        }

        @Override
        public long[] read(DataInput in) throws IOException {
          return new long[] {in.readInt()};
        }
      };
    }
  }

  /** Every group starts from the same array. */
  @SkipNulls
  public static class SharedStart extends Total {
    private final long[] zero = new long[1];

    @Override
    public long[] start() {
      return zero;
    }
  }

  /** A maximum cannot be taken back as a sum can. */
  @SkipNulls
  public static class IrreversibleMaximum extends Total implements Reversible<Long, long[], Long> {
    @Override
    public long[] add(long[] most, Long value) {
      return merge(most, new long[] {value});
    }

    @Override
    public long[] merge(long[] left, long[] right) {
      return new long[] {Math.max(left[0], right[0])};
    }

    @Override
    public long[] remove(long[] most, Long value) {
      return most[0] == value ? start() : most;
    }
  }

  public record Seen(Set<String> values) {}

  /** Adds the smaller set to the larger, which may be the source. */
  @SkipNulls
  public static class MergesIntoSource implements Aggregate<String, Seen, Integer> {
    @Override
    public Seen start() {
      return new Seen(new HashSet<>());
    }

    @Override
    public Seen add(Seen seen, String value) {
      seen.values.add(value);
      return seen;
    }

    @Override
    public Seen merge(Seen left, Seen right) {
      if (left.values.size() < right.values.size()) {
        return merge(right, left);
      }
      left.values.addAll(right.values);
      return left;
    }

    @Override
    public Integer finish(Seen seen) {
      return seen.values.size();
    }
  }

  public record Kept(List<Double> values) {}

  /** Right, but it keeps every row. */
  @SkipNulls
  public static class KeepsEveryRow implements Aggregate<Double, Kept, Double> {
    @Override
    public Kept start() {
      return new Kept(new ArrayList<>());
    }

    @Override
    public Kept add(Kept kept, Double value) {
      kept.values.add(value);
      return kept;
    }

    @Override
    public Kept merge(Kept left, Kept right) {
      left.values.addAll(right.values);
      return left;
    }

    @Override
    public Double finish(Kept kept) {
      return kept.values.stream().mapToDouble(value -> value).sum();
    }
  }

  /** Drops the greatest value from the state itself. */
  @SkipNulls
  public static class TrimsItsState extends KeepsEveryRow {
    @Override
    public Double finish(Kept kept) {
      kept.values.stream().max(Double::compare).ifPresent(kept.values::remove);
      return super.finish(kept);
    }
  }

  /** A sound mean in Doris's convention. */
  public abstract static class DorisMean {
    public static class State {
      double sum;
      long count;
    }

    public State create() {
      return new State();
    }

    public void destroy(State state) {}

    public void reset(State state) {
      state.sum = 0;
      state.count = 0;
    }

    public void add(State state, Double value) {
      if (value != null) {
        state.sum += value;
        state.count++;
      }
    }

    public void serialize(State state, DataOutputStream out) throws IOException {
      out.writeDouble(state.sum);
      out.writeLong(state.count);
    }

    public void deserialize(State state, DataInputStream in) throws IOException {
      state.sum = in.readDouble();
      state.count = in.readLong();
    }

    public void merge(State state, State other) {
      state.sum += other.sum;
      state.count += other.count;
    }

    public Double getValue(State state) {
      return state.count == 0 ? null : state.sum / state.count;
    }
  }

  public static class DorisLosesCount extends DorisMean {
    @Override
    public void merge(State state, State other) {
      state.sum += other.sum;
      state.count = Math.max(state.count, other.count);
    }
  }

  public static class DorisHalfReset extends DorisMean {
    @Override
    public void reset(State state) {
      state.sum = 0;
    }
  }

  /** The greatest text, in StarRocks's convention. Its length counts characters, not bytes. */
  public static class StarRocksShortBuffer {
    public static class State {
      String most = "";

      public int serializeLength() {
        return most.length();
      }
    }

    public State create() {
      return new State();
    }

    public void destroy(State state) {}

    public void update(State state, String text) {
      if (text != null && text.compareTo(state.most) > 0) {
        state.most = text;
      }
    }

    public void serialize(State state, ByteBuffer out) {
      out.put(state.most.getBytes(StandardCharsets.UTF_8), 0, out.remaining());
    }

    public void merge(State state, ByteBuffer in) {
      update(state, StandardCharsets.UTF_8.decode(in).toString());
    }

    public String finalize(State state) {
      return state.most;
    }
  }
}
