package dev.ferry.testing;

import dev.ferry.api.Aggregate;
import dev.ferry.api.Call;
import dev.ferry.api.Description;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Emitter;
import dev.ferry.api.OrderSensitive;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.Stateful;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Functions for the tests of the catalog, of {@code ferry sql} and of the DuckDB extension. */
public final class Sql {
  private Sql() {}

  /** Volatile, as it promises nothing. */
  @Description(value = "Adds two numbers", details = "It wraps around on overflow.")
  public static class Add {
    public long evaluate(long a, long b) {
      return a + b;
    }
  }

  /** Small methods, named one by one. */
  public static class Methods {
    public long one(long x) {
      return 1;
    }

    public long two(long x) {
      return 2;
    }

    public int divide(int a, int b) {
      return a / b;
    }

    public double sum(double a, double b) {
      return a + b;
    }

    public double half(double x) {
      return x / 2;
    }

    public float third(float x) {
      return x / 3;
    }

    public byte negate(byte x) {
      return (byte) -x;
    }

    public Integer nullIfZero(int x) {
      return x == 0 ? null : x;
    }

    public String repeat(String text, int count) {
      return text == null ? null : text.repeat(count);
    }

    public String join(String... parts) {
      return String.join("|", parts);
    }

    public BigDecimal same(BigDecimal x) {
      return x;
    }

    public Map<String, Integer> nullKey(int x) {
      Map<String, Integer> map = new HashMap<>();
      map.put(null, x);
      return map;
    }

    public long spin(String marker) throws IOException, InterruptedException {
      Files.writeString(Path.of(marker), "");
      Thread.sleep(Long.MAX_VALUE);
      return 0;
    }

    /** Gives 1, but at row 0 first waits for a file beside the one it writes. */
    public long gate(long row, String marker) throws IOException, InterruptedException {
      if (row == 0) {
        Files.writeString(Path.of(marker), "");
        while (!Files.exists(Path.of(marker + ".go"))) {
          Thread.sleep(5);
        }
      }
      return 1;
    }
  }

  /** Says which overload ran. */
  public static class Which {
    public String evaluate(int x) {
      return "int";
    }

    public String evaluate(double x) {
      return "double";
    }

    public String evaluate(String x) {
      return "string";
    }
  }

  /** Gives its argument back, whatever the type. */
  public static class Echo {
    public void setUp(Call call) {
      call.returns(call.argumentTypes().get(0));
    }

    public Object evaluate(Object value) {
      return value;
    }
  }

  /** Needs its second argument when it is bound. */
  public static class Tag {
    private String tag;

    public void setUp(Call call) {
      tag = String.valueOf(call.constant(1, Object.class));
      if (tag.equals("refuse")) {
        throw new IllegalArgumentException("this tag is refused");
      }
    }

    public String evaluate(long x, Object ignored) {
      return tag + x;
    }
  }

  /** Gives the property {@code my.text}. */
  public static class Property {
    private String text;

    public void setUp(Call call) {
      text = call.properties().get("my.text");
    }

    public String evaluate() {
      return text;
    }
  }

  /** Counts its calls over all instances. */
  public static class Calls {
    private static final AtomicLong CALLS = new AtomicLong();

    public long evaluate(int ignored) {
      return CALLS.incrementAndGet();
    }
  }

  /** Numbers its rows from zero. */
  @Stateful
  public static class Sequence {
    private long next;

    public long evaluate(long ignored) {
      return next++;
    }
  }

  /** Throws as it closes. */
  public static class BadClose implements AutoCloseable {
    public int evaluate(int x) {
      return x;
    }

    @Override
    public void close() {
      throw new IllegalStateException("cannot close");
    }
  }

  /** A row of {@link Count}. */
  public record Step(int n, String text) {}

  /** Gives the rows 0 to n - 1. */
  public static class Count {
    public Stream<Step> evaluate(int n) {
      return IntStream.range(0, n).mapToObj(i -> new Step(i, "the step numbered " + i));
    }
  }

  /** Gives its only row at the end of input. */
  public static class Tally {
    private long rows;

    public void evaluate(long ignored, Emitter<Long> out) {
      rows++;
    }

    public void finish(Emitter<Long> out) {
      out.emit(rows);
    }
  }

  /** A table function as Doris has them. */
  @SuppressWarnings("NonApiType") // Doris asks for an ArrayList.
  public static class DorisSplit {
    public ArrayList<String> evaluate(String text) {
      return text == null ? null : new ArrayList<>(Arrays.asList(text.split(",")));
    }
  }

  /** A table function as StarRocks has them. */
  public static class StarRocksSplit {
    public String[] process(String text) {
      return text == null ? null : text.split(",");
    }
  }

  /** A sum as Doris has them. */
  public static class DorisSum {
    /** The sum so far. */
    public static class State {
      long sum;
    }

    public State create() {
      return new State();
    }

    public void destroy(State state) {}

    public void add(State state, Long value) {
      state.sum += value == null ? 0 : value;
    }

    public void serialize(State state, DataOutputStream out) throws IOException {
      out.writeLong(state.sum);
    }

    public void deserialize(State state, DataInputStream in) throws IOException {
      state.sum = in.readLong();
    }

    public void merge(State state, State other) {
      state.sum += other.sum;
    }

    public Long getValue(State state) {
      return state.sum;
    }
  }

  /** The state of {@link Total}. */
  public record Sum(long value) {}

  /** A sum times the property {@code my.factor}. It refuses the value -777. */
  @SkipNulls
  @Deterministic
  public static class Total implements Aggregate<Long, Sum, Long> {
    private long factor;

    public void setUp(Call call) {
      factor = Long.parseLong(call.properties().getOrDefault("my.factor", "1"));
    }

    @Override
    public Sum start() {
      return new Sum(0);
    }

    @Override
    public Sum add(Sum state, Long input) {
      if (input == -777) {
        throw new IllegalArgumentException("unlucky");
      }
      return new Sum(state.value() + input);
    }

    @Override
    public Sum merge(Sum left, Sum right) {
      return new Sum(left.value() + right.value());
    }

    @Override
    public Long finish(Sum state) {
      return state.value() * factor;
    }
  }

  /** The input of {@link Glue}. */
  public record Piece(String text, String separator) {}

  /** The state of {@link Glue}. */
  public record Glued(String text) {}

  /** Joins texts with a constant separator, and gives them as a list of one. */
  @SkipNulls
  @OrderSensitive
  public static class Glue implements Aggregate<Piece, Glued, String[]> {
    private String separator;

    public void setUp(Call call) {
      separator = call.constant(1, String.class);
    }

    @Override
    public Glued start() {
      return new Glued(null);
    }

    @Override
    public Glued add(Glued state, Piece input) {
      return merge(state, new Glued(input.text()));
    }

    @Override
    public Glued merge(Glued left, Glued right) {
      if (left.text() == null || right.text() == null) {
        return left.text() == null ? right : left;
      }
      return new Glued(left.text() + separator + right.text());
    }

    @Override
    public String[] finish(Glued state) {
      return state.text() == null ? null : new String[] {state.text()};
    }
  }
}
