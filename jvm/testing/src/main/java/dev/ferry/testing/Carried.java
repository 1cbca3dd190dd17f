package dev.ferry.testing;

import dev.ferry.api.Call;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Interval;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** Functions that show every type crossing to Java and back. */
public final class Carried {
  private Carried() {}

  /** Gives back any value, by way of its Java object. */
  public static class Identity {
    public void setUp(Call call) {
      call.returns(call.argumentTypes().get(0));
    }

    public Object evaluate(Object value) {
      return value;
    }
  }

  /** The same, but free to run once for each dictionary entry. */
  @Deterministic
  public static class DeterministicIdentity extends Identity {}

  public enum Suit {
    CLUBS,
    HEARTS
  }

  public record Point(int x, String label) {}

  public sealed interface Amount {}

  public record Count(int value) implements Amount {}

  public record Note(String value) implements Amount {}

  /**
   * Each method insists that its argument is one literal, and returns that literal. So a fault in
   * reading cannot cancel one in writing.
   */
  @SuppressWarnings({"JavaUtilDate", "NonApiType"})
  public static class Literals {
    private static <T> T check(T given, T literal) {
      if (!Objects.deepEquals(given, literal)) {
        throw new AssertionError(Arrays.deepToString(new Object[] {given, literal}));
      }
      return literal;
    }

    public static short utinyint(short given) {
      return check(given, (short) 255);
    }

    public static int usmallint(int given) {
      return check(given, 65_535);
    }

    public static long uinteger(long given) {
      return check(given, 4_294_967_295L);
    }

    public static BigInteger ubigint(BigInteger given) {
      return check(given, new BigInteger("18446744073709551615"));
    }

    public static long leastLong(long given) {
      return check(given, Long.MIN_VALUE);
    }

    public static float tinyFloat(float given) {
      return check(given, Float.MIN_VALUE);
    }

    public static double negativeZero(double given) {
      return check(given, -0.0);
    }

    public static BigDecimal smallDecimal(BigDecimal given) {
      return check(given, new BigDecimal("-0.05"));
    }

    public static BigDecimal wideDecimal(BigDecimal given) {
      return check(given, new BigDecimal("-1234567890123456789012345678.9012345678"));
    }

    public static BigDecimal widestDecimal(BigDecimal given) {
      return check(given, new BigDecimal("-" + "9".repeat(70) + ".000001"));
    }

    public static String text(String given) {
      return check(given, "I\0\u0131 \u00e9\u20ac" + Character.toString(0x1F600));
    }

    public static byte[] bytes(byte[] given) {
      return check(given, new byte[] {0, -1, -128});
    }

    public static LocalDate oldDate(LocalDate given) {
      return check(given, LocalDate.of(1500, 3, 1));
    }

    public static LocalDate skippedDate(LocalDate given) {
      return check(given, LocalDate.of(1582, 10, 10));
    }

    public static LocalTime wholeTime(LocalTime given) {
      return check(given, LocalTime.of(23, 59, 58));
    }

    public static LocalTime nanoTime(LocalTime given) {
      return check(given, LocalTime.of(0, 0, 1, 7));
    }

    public static LocalDateTime beforeEpoch(LocalDateTime given) {
      return check(given, LocalDateTime.of(1969, 12, 31, 23, 59, 59, 999_000_000));
    }

    public static LocalDateTime oldTimestamp(LocalDateTime given) {
      return check(given, LocalDateTime.of(1066, 10, 14, 9, 0));
    }

    public static Instant instant(Instant given) {
      return check(given, Instant.parse("1969-07-20T20:17:40Z"));
    }

    public static java.util.Date utilDate(java.util.Date given) {
      return check(given, new java.util.Date(-1));
    }

    public static java.sql.Date sqlDate(java.sql.Date given) {
      return check(given, java.sql.Date.valueOf("1500-03-01"));
    }

    public static java.sql.Time sqlTime(java.sql.Time given) {
      return check(given, java.sql.Time.valueOf("23:59:58"));
    }

    /** New York's clocks skipped this reading. */
    public static java.sql.Timestamp sqlTimestamp(java.sql.Timestamp given) {
      check(given.toString(), "2021-03-14 02:30:00.000001");
      return java.sql.Timestamp.valueOf("2021-03-14 02:30:00.000001");
    }

    public static Duration duration(Duration given) {
      return check(given, Duration.ofMillis(-1500));
    }

    public static Period period(Period given) {
      return check(given, Period.of(1, 2, -3));
    }

    public static Interval interval(Interval given) {
      return check(given, new Interval(-1, 2, Duration.ofNanos(-3)));
    }

    public static UUID uuid(UUID given) {
      return check(given, UUID.fromString("f0112233-4455-6677-8899-aabbccddeeff"));
    }

    public static Suit suit(Suit given) {
      return check(given, Suit.HEARTS);
    }

    public static List<Integer> list(List<Integer> given) {
      return check(given, Arrays.asList(1, null, -3));
    }

    public static ArrayList<String> arrayList(ArrayList<String> given) {
      return check(given, new ArrayList<>(Arrays.asList("a", null)));
    }

    public static String[] array(String[] given) {
      return check(given, new String[] {"a", null});
    }

    public static double[][] matrix(double[][] given) {
      return check(given, new double[][] {{1.5, -2}, null, {}});
    }

    public static Map<String, List<Long>> map(Map<String, List<Long>> given) {
      return check(given, Map.of("k", List.of(1L, 2L)));
    }

    public static HashMap<Integer, String> hashMap(HashMap<Integer, String> given) {
      return check(given, new HashMap<>(Map.of(-1, "v")));
    }

    public static Point point(Point given) {
      return check(given, new Point(-7, null));
    }

    public static List<Object> positional(List<Object> given) {
      return check(given, Arrays.<Object>asList(null, -7));
    }

    public static Amount union(Amount given) {
      return check(given, new Note("n"));
    }
  }
}
