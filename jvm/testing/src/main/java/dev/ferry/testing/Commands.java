package dev.ferry.testing;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Emitter;
import dev.ferry.api.OrderSensitive;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.Stateful;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;

/** Functions for the tests of {@code ferry run} and {@code ferry merge}. */
public final class Commands {
  private Commands() {}

  /** Each method shows what reached a parameter of one type. */
  public static class Show {
    public static String text(String value) {
      return value == null ? "null" : "<" + value + ">";
    }

    public static String whole(int value) {
      return Integer.toString(value);
    }

    public static String wide(long value) {
      return Long.toString(value);
    }

    public static String real(double value) {
      return Double.toString(value);
    }

    public static String single(float value) {
      return Float.toString(value);
    }

    public static String exact(BigDecimal value) {
      return value.stripTrailingZeros().toPlainString();
    }

    public static String truth(boolean value) {
      return Boolean.toString(value);
    }

    public static String bytes(byte[] value) {
      return HexFormat.of().formatHex(value);
    }

    public static String date(LocalDate value) {
      return value.toString();
    }

    public static String time(LocalDateTime value) {
      return value.toString();
    }

    public static String instant(Instant value) {
      return value.toString();
    }

    public static String list(List<Integer> value) {
      return value.toString();
    }

    public static String pair(String text, int number) {
      return text + "/" + number;
    }
  }

  /** Leaves the type to the data. */
  public static class Overloaded {
    public static String evaluate(long value) {
      return "long " + value;
    }

    public static String evaluate(double value) {
      return "double " + value;
    }

    public static String evaluate(String value) {
      return "String " + value;
    }
  }

  /** Fails on zero. */
  public static class Inverse {
    public static long evaluate(long value) {
      return 1000 / value;
    }
  }

  /** Numbers the rows that it sees. */
  @Stateful
  public static class Counter {
    private long count;

    public long evaluate() {
      return ++count;
    }
  }

  /** Prints through System.out and past it. */
  public static class Chatty {
    public static long evaluate(long value) throws IOException {
      System.out.println("through " + value);
      new FileOutputStream(FileDescriptor.out).write("past\n".getBytes(StandardCharsets.UTF_8));
      return value;
    }
  }

  /** Says that it has begun, and then takes a minute. */
  public static class Slow {
    public static long evaluate(long value) throws InterruptedException {
      System.out.println("begun");
      Thread.sleep(60_000);
      return value;
    }
  }

  /** A list, unless it is asked for as a table. */
  public static class Letters {
    public static List<String> evaluate(String text) {
      return text == null ? List.of() : List.of(text.split(""));
    }
  }

  /** A row of {@link Squares}. */
  public record Square(long n, long square) {}

  /** The squares of the numbers below its argument. */
  @Deterministic
  public static class Squares {
    public static Iterator<Square> evaluate(long count) {
      return LongStream.range(0, count).mapToObj(n -> new Square(n, n * n)).iterator();
    }
  }

  /** Gives only the number of rows, at their end. */
  public static class Tally {
    private long count;

    public void evaluate(String unused, Emitter<Long> out) {
      count++;
    }

    public void finish(Emitter<Long> out) {
      out.emit(count);
    }
  }

  /** The state of {@link Joined}. */
  public record Text(String text) {}

  /** Its values in order. Fails on "!". */
  @OrderSensitive
  @SkipNulls
  public static class Joined implements Aggregate<String, Text, String> {
    @Override
    public Text start() {
      return new Text("");
    }

    @Override
    public Text add(Text state, String input) {
      if (input.equals("!")) {
        throw new IllegalArgumentException("no shouting");
      }
      return new Text(state.text() + input);
    }

    @Override
    public Text merge(Text left, Text right) {
      return new Text(left.text() + right.text());
    }

    @Override
    public String finish(Text state) {
      return state.text();
    }
  }
}
