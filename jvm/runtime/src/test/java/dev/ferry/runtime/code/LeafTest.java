package dev.ferry.runtime.code;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class LeafTest {
  record Pair(long left, long right) {}

  static class Open {
    long twice(long value) {
      return 2 * value;
    }
  }

  /** The methods whose names begin with "leaf" are leaves. */
  static class Samples implements UnaryOperator<Long> {
    private final Open open = new Open();
    private long total;
    Long kept;

    public long leafSum(long a, long b) {
      total += a;
      return a < 0 ? Math.abs(b) : total;
    }

    public Long leafBoxed(Long a) {
      return a == null ? null : a + 1;
    }

    public Pair leafRecord(Pair pair) {
      return new Pair(pair.right(), pair.left());
    }

    @Override
    public Long apply(Long value) {
      return -value;
    }

    public long loops(long count) {
      while (count > 1) {
        count /= 2;
      }
      return count;
    }

    public static long recurses(long depth) {
      return depth == 0 ? 0 : recurses(depth - 1);
    }

    public void sleeps(long millis) throws InterruptedException {
      Thread.sleep(millis);
    }

    public synchronized long locks() {
      return total;
    }

    @SuppressWarnings({"ReferenceEquality", "BoxedPrimitiveEquality"})
    public boolean comparesIdentity(Long a, Long b) {
      return a == b;
    }

    public void keeps(Long value) {
      kept = value;
    }

    public long[] allocates(int size) {
      return new long[size];
    }

    public long callsOverridable(long value) {
      return open.twice(value);
    }

    public long callsInterface(LongUnaryOperator other) {
      return other.applyAsLong(1);
    }
  }

  @Test
  void onlyShortRunsOfArithmeticAreLeaves() {
    List<String> leaves =
        Arrays.stream(Samples.class.getDeclaredMethods())
            .filter(method -> Leaf.is(Samples.class, method))
            .map(method -> method.getName() + (method.isBridge() ? " bridge" : ""))
            .sorted()
            .toList();
    assertEquals(List.of("apply", "apply bridge", "leafBoxed", "leafRecord", "leafSum"), leaves);
  }

  @Test
  void anOverrideDecidesForItsOwnClass() {
    class Hanging extends Samples {
      @Override
      public Long apply(Long value) {
        return loops(value);
      }
    }
    var apply = Reflection.method(UnaryOperator.class, "apply", Object.class);
    assertEquals(
        List.of(true, false),
        List.of(Leaf.is(Samples.class, apply), Leaf.is(Hanging.class, apply)));
  }
}
