package dev.ferry.testing;

import dev.ferry.api.Decimal;
import dev.ferry.api.Deterministic;
import dev.ferry.api.Emitter;
import dev.ferry.api.SkipNulls;
import dev.ferry.api.TextView;
import java.math.BigDecimal;
import java.text.SimpleDateFormat;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** Scalar and table functions with one fault each, for {@code ferry check} to find. */
public final class BrokenScalars {
  private BrokenScalars() {}

  /** As Doris's are written, with no annotation. Threads share its formatter. */
  public static class SharedFormatter {
    @SuppressWarnings("DateFormatConstant")
    private static final SimpleDateFormat FORMAT =
        new SimpleDateFormat("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

    @SuppressWarnings("JavaUtilDate")
    public String evaluate(Integer seconds) {
      return seconds == null ? null : FORMAT.format(new Date(seconds * 1000L));
    }
  }

  /** Reads a clock that moves only once a second. */
  @Deterministic
  public static class AgeInSeconds {
    public long evaluate(int born) {
      return System.currentTimeMillis() / 1000 - born;
    }
  }

  /** Reads a clock that moves only once a day. */
  @Deterministic
  @SkipNulls
  public static class DaysSince {
    public long evaluate(LocalDate day) {
      return ChronoUnit.DAYS.between(day, LocalDate.now(ZoneOffset.UTC));
    }
  }

  /** Each object draws its own salt. */
  @Deterministic
  @SkipNulls
  public static class SaltedHash {
    private final int salt = ThreadLocalRandom.current().nextInt();

    public int evaluate(String text) {
      return text.hashCode() ^ salt;
    }
  }

  /** Its cache's key leaves out the second argument. */
  @Deterministic
  @SkipNulls
  public static class CachedPrefix {
    private final Map<String, String> known = new HashMap<>();

    public String evaluate(String text, int length) {
      return known.computeIfAbsent(
          text,
          key ->
              key.codePoints()
                  .limit(Math.max(length, 0))
                  .mapToObj(Character::toString)
                  .collect(Collectors.joining()));
    }
  }

  /** Keeps the view of the last row to skip repeats, but the view shows the present one. */
  @Deterministic
  @SkipNulls
  public static class KeptView {
    private TextView last;
    private int spaces;

    public int evaluate(TextView text) {
      if (last == null || !last.contentEquals(text.toByteArray())) {
        spaces = (int) text.toString().chars().filter(c -> c == ' ').count();
        last = text;
      }
      return spaces;
    }
  }

  /** Its declared type has room for a fraction, and it gives a percentage. */
  @SkipNulls
  public static class NarrowPercent {
    @Decimal(precision = 3, scale = 2)
    public BigDecimal evaluate(String text) {
      long letters = text.chars().filter(Character::isLetter).count();
      return BigDecimal.valueOf(100 * letters / Math.max(text.length(), 1));
    }
  }

  /** A table function whose set of seen words outlives the row. */
  @Deterministic
  @SkipNulls
  public static class DistinctWords {
    private final Set<String> seen = new HashSet<>();

    public void evaluate(String text, Emitter<String> rows) {
      for (String word : text.split(" ", -1)) {
        if (seen.add(word)) {
          rows.emit(word);
        }
      }
    }
  }

  /** A StarRocks table function with one buffer for all threads. */
  public static class SharedBuffer {
    private static final StringBuilder BUFFER = new StringBuilder();

    public String[] process(String text) {
      List<String> prefixes = new ArrayList<>();
      BUFFER.setLength(0);
      for (int i = 0; text != null && i < Math.min(text.length(), 8) && text.charAt(i) < 128; i++) {
        prefixes.add(BUFFER.append(text.charAt(i)).toString());
      }
      return prefixes.toArray(String[]::new);
    }
  }

  /** Nobody tried NULL. */
  public static class ForgetsNull {
    public String evaluate(String text, String suffix) {
      return text == null ? null : text + suffix.trim();
    }
  }

  /** Nobody tried the empty string. */
  @SkipNulls
  public static class Initial {
    public int evaluate(String name) {
      return name.codePointAt(0);
    }
  }

  /** Right, but it never forgets. */
  @Deterministic
  @SkipNulls
  public static class UnboundedCache {
    private final Map<String, String> known = new HashMap<>();

    public String evaluate(String text) {
      return known.computeIfAbsent(text, key -> key.toUpperCase(Locale.ROOT));
    }
  }

  /** Binds to anything, and takes only text. */
  @SkipNulls
  public static class BlindCast {
    public int evaluate(Object text) {
      return ((String) text).length();
    }
  }
}
