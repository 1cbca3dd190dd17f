package dev.ferry.testing;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Classes written as Doris and StarRocks ask for them. */
@SuppressWarnings({"SameNameButDifferent", "NonApiType"})
public final class Engines {
  private static final AtomicLong LIVE = new AtomicLong();

  private Engines() {}

  /** States created and not destroyed. */
  public static long live() {
    return LIVE.get();
  }

  public static final class DorisScalar {
    private String prefix;

    public void prepare() {
      prefix = "ready ";
    }

    public String evaluate(Integer value) {
      return prefix + value;
    }
  }

  /** Its merge uses up its second state, as Doris allows. */
  public static final class DorisCollect {
    public static class State {
      final ArrayDeque<String> items = new ArrayDeque<>();
    }

    public State create() {
      Trouble.at("start");
      LIVE.incrementAndGet();
      return new State();
    }

    public void destroy(State state) {
      LIVE.decrementAndGet();
      Trouble.at("destroy");
    }

    public void reset(State state) {
      state.items.clear();
    }

    public void add(State state, String value) {
      Trouble.onRow(value);
      state.items.add(value);
    }

    public void serialize(State state, DataOutputStream out) throws IOException {
      Trouble.at("write");
      out.writeInt(state.items.size());
      for (String item : state.items) {
        out.writeUTF(item);
      }
    }

    public void deserialize(State state, DataInputStream in) throws IOException {
      Trouble.at("read");
      for (int left = in.readInt(); left > 0; left--) {
        state.items.add(in.readUTF());
      }
    }

    public void merge(State state, State other) {
      Trouble.at("merge");
      while (!other.items.isEmpty()) {
        state.items.add(other.items.remove());
      }
    }

    public ArrayList<String> getValue(State state) {
      Trouble.at("finish");
      return new ArrayList<>(state.items);
    }
  }

  public static final class DorisExplode {
    public ArrayList<String> evaluate(String text, String separator) {
      return text == null ? null : new ArrayList<>(List.of(text.split(separator, -1)));
    }
  }

  public static final class DorisPairs {
    public ArrayList<ArrayList<Object>> evaluate(Integer value) {
      return new ArrayList<>(
          List.of(
              new ArrayList<>(Arrays.asList(value, "a")),
              new ArrayList<>(Arrays.asList(null, "b"))));
    }
  }

  public static class StarRocksSum {
    public static class State {
      long sum;

      public int serializeLength() {
        return 8;
      }
    }

    public State create() {
      LIVE.incrementAndGet();
      return new State();
    }

    public void destroy(State state) {
      LIVE.decrementAndGet();
    }

    public void update(State state, Integer value) {
      state.sum += value == null ? 0 : value;
    }

    public void serialize(State state, ByteBuffer buffer) {
      buffer.putLong(state.sum);
    }

    public void merge(State state, ByteBuffer buffer) {
      state.sum += buffer.getLong();
    }

    public Long finalize(State state) {
      return state.sum;
    }
  }

  /** Its window adds a thousand to each value, which shows that it was called. */
  public static final class StarRocksWindow extends StarRocksSum {
    public void reset(State state) {
      state.sum = 0;
    }

    public void windowUpdate(
        State state, int peerStart, int peerEnd, int frameStart, int frameEnd, Integer[] values) {
      for (int i = frameStart; i < frameEnd; i++) {
        state.sum += 1000 + values[i];
      }
    }
  }

  public static final class StarRocksSplit {
    public String[] process(String text) {
      return text == null ? null : text.split(" ", -1);
    }
  }

  public static final class LacksMerge {
    public long[] create() {
      return new long[1];
    }

    public void add(long[] state, Long value) {}

    public void serialize(long[] state, DataOutputStream out) {}

    public Long getValue(long[] state) {
      return state[0];
    }
  }
}
