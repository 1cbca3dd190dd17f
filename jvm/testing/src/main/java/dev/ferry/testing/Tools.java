package dev.ferry.testing;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Approximate;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Name;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.Stateful;
import java.math.BigDecimal;
import java.time.Year;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** What {@code ferry describe}, {@code check} and {@code bench} are tried on. */
public final class Tools {
  private Tools() {}

  /** Classes that are functions, or nearly. None may be run. */
  public static final class Listed {
    private Listed() {}

    @Name("it's \"odd\"")
    @Description(value = "Says so when it is loaded.", details = "More about it.")
    public static class Noisy {
      static {
        System.out.println("the initialiser ran");
      }

      public int evaluate(int number, String... labels) {
        return number + labels.length;
      }
    }

    public static class MathURLTools {
      @Deterministic
      public static long twiceOver(long number) {
        return 2 * number;
      }

      public static long unmarked(long number) {
        return number;
      }
    }

    public static class OpenResult {
      public BigDecimal evaluate(long cents) {
        return BigDecimal.valueOf(cents, 2);
      }
    }

    @Deterministic
    public static class Misspelt {
      public int evalute(int number) {
        return number;
      }
    }

    static class Hidden {
      public int evaluate(int number) {
        return number;
      }
    }

    public static class NeedsArgument {
      private final int step;

      public NeedsArgument(int step) {
        this.step = step;
      }

      public int evaluate(int number) {
        return number + step;
      }
    }

    public static class TakesThread {
      public String evaluate(Thread thread) {
        return thread.getName();
      }
    }

    public abstract static class Base {
      public int evaluate(int number) {
        return number;
      }
    }

    public static class DerivedHTTPCode extends Base {}
  }

  /** Unusual, and right. */
  public static final class Sound {
    private Sound() {}

    public static class Dice {
      public int evaluate(int sides) {
        return sides < 1 ? 0 : ThreadLocalRandom.current().nextInt(sides);
      }
    }

    public static class Clock {
      public long evaluate() {
        return System.currentTimeMillis() / 20;
      }
    }

    @Stateful
    public static class RowNumber {
      private long rows;

      public long evaluate() {
        return ++rows;
      }
    }

    @Deterministic
    @SkipNulls
    public static class Repeat {
      public String evaluate(String text, int count) {
        return text.repeat(Math.max(count, 0));
      }
    }

    public static class Mean extends BrokenAggregates.DorisMean {}

    @Approximate
    @SkipNulls
    public static class AnyValue implements Aggregate<Long, List<Long>, Long> {
      @Override
      public List<Long> start() {
        return List.of();
      }

      @Override
      public List<Long> add(List<Long> held, Long value) {
        return merge(held, List.of(value));
      }

      @Override
      public List<Long> merge(List<Long> left, List<Long> right) {
        boolean keeps = !left.isEmpty() && ThreadLocalRandom.current().nextBoolean();
        return keeps || right.isEmpty() ? left : right;
      }

      @Override
      public Long finish(List<Long> held) {
        return held.isEmpty() ? null : held.get(0);
      }
    }
  }

  @Deterministic
  public static class Echo {
    public <T> T evaluate(T value) {
      return value;
    }
  }

  /** Each gives the present year, by another way. */
  @SuppressWarnings({"JavaUtilDate", "JavaTimeDefaultTimeZone", "deprecation"})
  public static class Years {
    @Deterministic
    public int byNow() {
      return Year.now().getValue();
    }

    @Deterministic
    public int byClock() {
      return Year.now(java.time.Clock.systemUTC()).getValue();
    }

    @Deterministic
    public int byDate() {
      return new Date().getYear();
    }

    @Deterministic
    public int byCalendar() {
      return Calendar.getInstance().get(Calendar.YEAR);
    }
  }

  /** Takes a third of a second for a row, and says so. */
  @Deterministic
  public static class Slow {
    public int evaluate(int number) throws InterruptedException {
      System.out.print("working\n".repeat(50));
      Thread.sleep(333);
      return number;
    }
  }

  /** Throws on any value, so that a finding shows it. */
  @SkipNulls
  public static class Refuses {
    public boolean evaluate(int row, Object value) {
      throw new IllegalArgumentException("given " + value);
    }
  }

  /** Takes only text that is never generated, and is wrong on one such. */
  @Deterministic
  @SkipNulls
  public static class OrderNumber {
    private int returns;

    public int evaluate(String code, int bonus) {
      if (!code.matches("(ORD|RET)-[0-9]{1,4}")) {
        throw new IllegalArgumentException("no order code");
      }
      return Integer.parseInt(code.substring(4)) + bonus + (code.startsWith("RET") ? returns++ : 0);
    }
  }

  public static class EndlessOnZero {
    public int evaluate(int number) {
      int shifts = 0;
      for (int rest = number; (rest & 1) == 0; rest >>= 1) {
        shifts++;
      }
      return shifts;
    }
  }

  /** Takes 20 microseconds a row, and allocates one array of 1,000 bytes. */
  public static class KnownCost {
    public byte[] last;

    public int evaluate(int number) {
      last = new byte[1000];
      for (long end = System.nanoTime() + 20_000; System.nanoTime() < end; ) {
        Thread.onSpinWait();
      }
      return number;
    }
  }

  @SkipNulls
  public static class TextLength {
    public int evaluate(String text) {
      return text.length();
    }
  }
}
