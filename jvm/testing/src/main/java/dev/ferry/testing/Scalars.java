package dev.ferry.testing;

import dev.ferry.api.Call;
import dev.ferry.api.SqlType;
import dev.ferry.api.Stateful;
import dev.ferry.api.TextView;
import dev.ferry.api.TextWriter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Scalar functions for the C suites. */
public final class Scalars {
  private static final AtomicLong CALLS = new AtomicLong();
  private static final AtomicLong CLOSES = new AtomicLong();

  private Scalars() {}

  /** The calls since it was last asked. */
  public static long calls() {
    return CALLS.getAndSet(0);
  }

  public static long closes() {
    return CLOSES.getAndSet(0);
  }

  public static int divide(int left, int right) {
    return left / right;
  }

  public static int twice(int value) {
    return 2 * value;
  }

  public static Integer orZero(Integer value) {
    return value == null ? Integer.valueOf(0) : value == 0 ? null : value;
  }

  public static String every(boolean flag, byte tiny, short small, float real, byte[] bytes) {
    return flag + " " + tiny + " " + small + " " + real + " " + Arrays.toString(bytes);
  }

  public static String upper(String text) {
    CALLS.incrementAndGet();
    return text.toUpperCase(Locale.ROOT);
  }

  public static String repeat(String text, int count) {
    CALLS.incrementAndGet();
    return text.repeat(count);
  }

  public static void repeatInPlace(TextView text, int count, TextWriter out) {
    CALLS.incrementAndGet();
    for (int i = 0; text != null && i < count; i++) {
      out.append(text);
    }
    if (text == null) {
      out.setNull();
    }
  }

  public static TextView same(TextView text) {
    return text;
  }

  public static void compose(String text, int point, TextWriter out) {
    out.append(text).appendCodePoint(point).repeat((byte) '-', 9).append(new byte[] {'a', 'b'});
  }

  public static void halfOfCharacter(TextView text, TextWriter out) {
    out.append(text, 0, 1);
  }

  public static String search(TextView text, int from) {
    return text.indexOf((byte) '@', from)
        + " "
        + text.codePointCount()
        + " "
        + text.contentEquals(new byte[] {'@'});
  }

  public static List<Map<String, List<String>>> nested(String text, int count) {
    CALLS.incrementAndGet();
    return Collections.nCopies(count, Map.of(text, Arrays.asList(text, null)));
  }

  public static List<String> failsHalfway(String text) {
    return List.of(text, text.equals("bad") ? "\ud800" : "ok");
  }

  public static String join(String... parts) {
    return parts.length + Arrays.toString(parts).replace(",", "");
  }

  public static <T> T echo(T value) {
    return value;
  }

  public static char next(char letter) {
    return (char) (letter + 1);
  }

  public static String sorted(java.util.SortedMap<String, Integer> map, Set<Integer> set) {
    return map + " " + set;
  }

  public static Nulls unsorted() {
    Map<String, Integer> map = new LinkedHashMap<>(Map.of("b", 1));
    map.put("a", 2);
    return new Nulls(map, List.of(2, 1, 2));
  }

  public record Nulls(Map<String, Integer> map, List<Integer> list) {}

  public static Nulls withNulls(int which) {
    Nulls full = new Nulls(Collections.singletonMap("k", null), Arrays.asList(1, null));
    return Arrays.asList(full, new Nulls(null, List.of()), null).get(which);
  }

  public static BigDecimal decimal(String text) {
    return new BigDecimal(text);
  }

  public static byte[] zeros(int count) {
    return new byte[count];
  }

  public static String loaderSees(String name) {
    try {
      return Class.forName(name).getSimpleName();
    } catch (ClassNotFoundException e) {
      return "hidden";
    }
  }

  public static String service() {
    return ServiceLoader.load(Supplier.class).findFirst().orElseThrow().get().toString();
  }

  public static final class Service implements Supplier<String> {
    @Override
    public String get() {
      return "found";
    }
  }

  public static final class Overloaded {
    public String evaluate(int value) {
      return "int";
    }

    public String evaluate(long value) {
      return "long";
    }

    public String evaluate(double value) {
      return "double";
    }

    public String evaluate(String left, String right) {
      return "strings";
    }
  }

  public static final class Ambiguous {
    public int evaluate(int left, long right) {
      return 1;
    }

    public int evaluate(long left, int right) {
      return 2;
    }
  }

  public static final class NoDefaultConstructor {
    public NoDefaultConstructor(int unused) {}

    public int evaluate() {
      return 1;
    }
  }

  public static final class Unsupported {
    public int evaluate(Thread thread) {
      return 1;
    }
  }

  static class HiddenBase<T> {
    public String evaluate(T value) {
      return value.getClass().getSimpleName();
    }
  }

  public static final class Inheriting extends HiddenBase<Long> {}

  @Stateful
  public static final class Counter implements AutoCloseable {
    private long count;

    public long evaluate() {
      return ++count;
    }

    @Override
    public void close() {
      CLOSES.incrementAndGet();
    }
  }

  public static final class Scaled {
    private static Call kept;
    private String suffix;

    public void setUp(Call call) {
      call.returns(SqlType.decimal(9, call.constant(1, int.class)));
      suffix = call.properties().getOrDefault("scaled.suffix", "");
      keep(call);
    }

    private static void keep(Call call) {
      kept = call;
    }

    public BigDecimal evaluate(String text, int scale) {
      return new BigDecimal(
          text.equals("late") ? kept.constant(1, int.class).toString() : text + suffix);
    }
  }

  /** Keeps the view of its first row, and reads it as its second argument says. */
  public static final class Keeper {
    private TextView kept;

    public String evaluate(TextView text, String where) throws Exception {
      kept = kept == null ? text : kept;
      if (where.equals("here")) {
        return kept.toString();
      }
      java.util.concurrent.FutureTask<String> reading =
          new java.util.concurrent.FutureTask<>(kept::toString);
      new Thread(reading).start();
      return reading.get();
    }
  }

  public static final class Reusing {
    private final StringBuilder result = new StringBuilder();

    public StringBuilder evaluate(String text) {
      result.setLength(0);
      return result.append(text);
    }
  }

  public static final class Statics {
    private static final int LOADS = count();

    private static int count() {
      int loads = Integer.getInteger("ferry.testing.loads", 0) + 1;
      System.setProperty("ferry.testing.loads", Integer.toString(loads));
      return loads;
    }

    public int evaluate(int step) {
      return step == 0 ? LOADS : Late.value();
    }
  }

  static final class Late {
    private Late() {}

    static int value() {
      return 42;
    }
  }
}
