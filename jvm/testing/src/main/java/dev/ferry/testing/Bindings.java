package dev.ferry.testing;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Call;
import dev.ferry.api.OrderSensitive;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.Stateful;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Functions for the tests of the Python module and its Dask layer. */
public final class Bindings {
  private Bindings() {}

  public static class Divide {
    public static long evaluate(long dividend, long divisor) {
      return dividend / divisor;
    }
  }

  public static class Seven {
    public static int evaluate() {
      return 7;
    }
  }

  /** Needs its second argument when it is bound. */
  public static class Prefix {
    private String prefix;

    public void setUp(Call call) {
      prefix = call.constant(1, String.class) + call.properties().getOrDefault("my.joint", "");
    }

    public String evaluate(String text, String unused) {
      return text == null ? null : prefix + text;
    }
  }

  @Stateful
  public static class RowNumber {
    private long rows;

    public long evaluate() {
      return ++rows;
    }
  }

  /** Returns only when two threads are in it at once. */
  public static class Meet {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    public static int evaluate()
        throws InterruptedException, BrokenBarrierException, TimeoutException {
      return BOTH.await(30, TimeUnit.SECONDS);
    }
  }

  public static class Hang {
    /** Makes a file to say that it has begun. */
    public static int evaluate(String file) throws IOException, InterruptedException {
      Files.writeString(Path.of(file), "");
      Thread.sleep(600_000);
      return 0;
    }

    /** Hangs only in the first process to meet the marked row, whose id names the file. */
    public static long once(long value, long marked, String folder)
        throws IOException, InterruptedException {
      Path first = Path.of(folder);
      if (value == marked && first.toFile().mkdir()) {
        return evaluate(first.resolve(Long.toString(ProcessHandle.current().pid())).toString());
      }
      return value;
    }
  }

  public record Step(int step, long square) {}

  public static class Steps {
    public static Stream<Step> evaluate(int count) {
      return IntStream.range(0, count).mapToObj(i -> new Step(i, (long) i * i));
    }
  }

  public record Joined(String text) {}

  @SkipNulls
  @OrderSensitive
  public static class Join implements Aggregate<String, Joined, String> {
    @Override
    public Joined start() {
      return new Joined("");
    }

    @Override
    public Joined add(Joined state, String input) {
      return new Joined(state.text() + input);
    }

    @Override
    public Joined merge(Joined left, Joined right) {
      return add(left, right.text());
    }

    @Override
    public String finish(Joined state) {
      return state.text();
    }
  }
}
