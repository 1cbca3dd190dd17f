package dev.ferry.hiveql.format;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.value.Carriers;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.lazy.ByteArrayRef;
import org.apache.hadoop.hive.serde2.lazy.LazyFactory;
import org.apache.hadoop.hive.serde2.lazy.LazyObject;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/**
 * One column of delimited text. A cell in its type's plainest spelling is read here, since Hive
 * makes a String or more of each. Any other goes to Hive's own class.
 */
final class TextCell {
  private static final int KEPT_DAYS = 1 << 13;
  private static final int DATE_LENGTH = "2000-01-01".length();
  private static final int TIME_LENGTH = "2000-01-01 00:00:00".length();
  private static final int NANO_DIGITS = 9;
  private static final int LONG_DIGITS = 18;

  /** With no more digits than this, one division gives the nearest double. */
  private static final int EXACT_DIGITS = 15;

  private static final long[] TENS = new long[LONG_DIGITS + 1];

  static {
    TENS[0] = 1;
    for (int i = 1; i < TENS.length; i++) {
      TENS[i] = TENS[i - 1] * 10;
    }
  }

  private enum Kind {
    STRING,
    INT,
    BIGINT,
    DOUBLE,
    DATE,
    TIMESTAMP,
    OTHER
  }

  private final Kind kind;
  private final LazyObject<?> lazy;
  private final UnaryOperator<Object> packer;
  private final ByteArrayRef reference = new ByteArrayRef();

  private final Text text = new Text();
  private final IntWritable small = new IntWritable();
  private final LongWritable large = new LongWritable();
  private final DoubleWritable real = new DoubleWritable();
  private final List<Object> time = List.of(large, small);

  /** What Hive made of recent dates, and their digits plus one. */
  private Object[] days;

  private long[] dayKeys;

  TextCell(ObjectInspector inspector) {
    lazy = LazyFactory.createLazyObject(inspector);
    packer = Carriers.packer(inspector);
    kind =
        switch (inspector.getTypeName()) {
          case "string" -> Kind.STRING;
          case "int" -> Kind.INT;
          case "bigint" -> Kind.BIGINT;
          case "double" -> Kind.DOUBLE;
          case "date" -> Kind.DATE;
          // Hive 2's depend on the time zone.
          case "timestamp" -> Line.CURRENT == Line.V2_3 ? Kind.OTHER : Kind.TIMESTAMP;
          default -> Kind.OTHER;
        };
  }

  /** The carrier, which lasts until the next call. */
  Object read(byte[] bytes, int start, int end) {
    if (kind == Kind.STRING) {
      text.set(bytes, start, end - start);
      return text;
    }
    Object plain =
        switch (kind) {
          case INT, BIGINT -> whole(bytes, start, end);
          case DOUBLE -> real(bytes, start, end);
          case DATE -> end - start == DATE_LENGTH ? date(bytes, start) : null;
          case TIMESTAMP -> end - start >= TIME_LENGTH ? timestamp(bytes, start, end) : null;
          default -> null;
        };
    return plain != null ? plain : askHive(bytes, start, end);
  }

  private Object askHive(byte[] bytes, int start, int end) {
    reference.setData(bytes);
    lazy.init(reference, start, end - start);
    return packer.apply(lazy.getObject());
  }

  /** Negative unless there are from 1 to 18 digits and nothing else. */
  private static long digits(byte[] bytes, int start, int end) {
    if (end <= start || end - start > LONG_DIGITS) {
      return -1;
    }
    long value = 0;
    for (int at = start; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }

  private Object whole(byte[] bytes, int start, int end) {
    boolean isNegative = start < end && bytes[start] == '-';
    long size = digits(bytes, isNegative ? start + 1 : start, end);
    if (size < 0 || (kind == Kind.INT && size > Integer.MAX_VALUE)) {
      return null;
    }
    long value = isNegative ? -size : size;
    if (kind == Kind.INT) {
      small.set((int) value);
      return small;
    }
    large.set(value);
    return large;
  }

  private Object real(byte[] bytes, int start, int end) {
    boolean isNegative = start < end && bytes[start] == '-';
    int first = isNegative ? start + 1 : start;
    int point = Bytes.find(bytes, first, end, (byte) '.', (byte) '.');
    int scale = Math.max(0, end - point - 1);
    long whole = digits(bytes, first, point);
    long fraction = point == end ? 0 : digits(bytes, point + 1, end);
    if (whole < 0 || fraction < 0 || point - first + scale > EXACT_DIGITS) {
      return null;
    }
    double size = (double) (whole * TENS[scale] + fraction) / (double) TENS[scale];
    real.set(isNegative ? -size : size);
    return real;
  }

  /** The digits of yyyy-MM-dd as one number, or a negative one. */
  private static long dayKey(byte[] bytes, int start) {
    long year = digits(bytes, start, start + 4);
    long month = digits(bytes, start + 5, start + 7);
    long day = digits(bytes, start + 8, start + 10);
    boolean isPlain =
        (year | month | day) >= 0 && bytes[start + 4] == '-' && bytes[start + 7] == '-';
    return isPlain ? year * 10_000 + month * 100 + day : -1;
  }

  private Object date(byte[] bytes, int start) {
    long key = dayKey(bytes, start);
    if (key < 0) {
      return null;
    }
    if (days == null) {
      days = new Object[KEPT_DAYS];
      dayKeys = new long[KEPT_DAYS];
    }
    int slot = (int) (key / 10_000 * 372 + key / 100 % 100 * 31 + key % 100) % KEPT_DAYS;
    if (dayKeys[slot] != key + 1) {
      dayKeys[slot] = key + 1;
      days[slot] =
          ObjectInspectorUtils.copyToStandardObject(
              askHive(bytes, start, start + DATE_LENGTH),
              Carriers.inspector(TypeInfoFactory.dateTypeInfo));
    }
    return days[slot];
  }

  private Object timestamp(byte[] bytes, int start, int end) {
    long key = dayKey(bytes, start);
    int year = (int) (key / 10_000);
    int month = (int) (key / 100 % 100);
    int day = (int) (key % 100);
    if (year < 1 || month < 1 || month > 12 || day < 1) {
      return null;
    }
    long hour = digits(bytes, start + 11, start + 13);
    long minute = digits(bytes, start + 14, start + 16);
    long second = digits(bytes, start + 17, start + 19);
    int point = start + TIME_LENGTH;
    int scale = Math.max(0, end - point - 1);
    long fraction = point == end ? 0 : bytes[point] == '.' ? digits(bytes, point + 1, end) : -1;
    if ((hour | minute | second | fraction) < 0
        || day > Month.of(month).length(Year.isLeap(year))
        || hour > 23
        || minute > 59
        || second > 59
        || scale > NANO_DIGITS
        || bytes[start + 10] != ' '
        || bytes[start + 13] != ':'
        || bytes[start + 16] != ':') {
      return null;
    }
    large.set(
        ((LocalDate.of(year, month, day).toEpochDay() * 24 + hour) * 60 + minute) * 60 + second);
    small.set((int) (fraction * TENS[NANO_DIGITS - scale]));
    return time;
  }
}
