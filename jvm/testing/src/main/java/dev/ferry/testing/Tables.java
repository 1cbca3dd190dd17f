package dev.ferry.testing;

import dev.ferry.api.Emitter;
import dev.ferry.api.Table;
import dev.ferry.api.TextView;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Table functions for the C suites. */
public final class Tables {
  private static final AtomicLong OPEN = new AtomicLong();
  private static Emitter<String> kept;

  private Tables() {}

  /** Streams given and not closed. */
  public static long open() {
    return OPEN.get();
  }

  public record Pair(Integer number, String text) {}

  public static LongStream range(long count) {
    OPEN.incrementAndGet();
    return LongStream.range(0, count).onClose(OPEN::decrementAndGet);
  }

  public static Iterator<Pair> pairs(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> i == 2 ? null : new Pair(i, "x".repeat(i + 1)))
        .iterator();
  }

  public static void pushedPairs(int count, Emitter<Pair> rows) {
    pairs(count).forEachRemaining(rows::emit);
  }

  public static Iterable<String> letters(TextView text) {
    return () ->
        IntStream.range(0, text.length())
            .mapToObj(i -> Character.toString(text.byteAt(i)))
            .iterator();
  }

  public static int[] numbers(int count) {
    return IntStream.range(0, count).toArray();
  }

  public static Stream<Integer> quotients(int from) {
    OPEN.incrementAndGet();
    return Stream.of(from, from - 1, from - 2)
        .map(divisor -> 12 / divisor)
        .onClose(OPEN::decrementAndGet);
  }

  public static void pushedQuotients(int from, Emitter<Integer> rows) {
    for (int divisor = from; divisor > from - 3; divisor--) {
      rows.emit(12 / divisor);
    }
  }

  /** Swallows what the emitter throws. */
  public static void careless(long count, Emitter<String> rows) {
    try {
      for (long i = 0; i < count; i++) {
        rows.emit("0123456789");
      }
      rows.emit("\ud800");
    } catch (RuntimeException e) {
      kept = rows;
    }
  }

  public static int lateEmit() {
    kept.emit("late");
    return 0;
  }

  public static final class CountAtEnd {
    private long count;

    public void evaluate(String text, Emitter<Long> rows) {
      count++;
    }

    public void finish(Emitter<Long> rows) {
      rows.emit(count);
    }
  }

  @Table
  public static final class Batches {
    private final List<Integer> waiting = new ArrayList<>();

    public List<Integer> evaluate(int value) {
      waiting.add(value);
      return waiting.size() < 2 ? null : finish();
    }

    public List<Integer> finish() {
      List<Integer> rows = List.copyOf(waiting);
      waiting.clear();
      return rows;
    }
  }
}
