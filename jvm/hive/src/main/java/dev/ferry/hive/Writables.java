package dev.ferry.hive;

import dev.ferry.api.Interval;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.memory.Memory;
import dev.ferry.runtime.memory.Utf8;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveIntervalDayTimeWritable;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;

/** The steps between columns and Writables that generated code calls. */
public final class Writables {
  private static final long SECONDS_PER_DAY = 86_400;
  private static final MethodHandle SET_LENGTH = setterOfText("length", int.class);
  private static final MethodHandle SET_BYTES = setterOfText("bytes", byte[].class);

  /** Its count of characters, which is -1 until asked for. */
  private static final MethodHandle SET_TEXT_LENGTH = setterOfText("textLength", int.class);

  private Writables() {}

  /** Does nothing for a field that Text lacks, as older ones do textLength. */
  private static MethodHandle setterOfText(String field, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(Text.class, MethodHandles.lookup())
          .findSetter(Text.class, field, type);
    } catch (ReflectiveOperationException e) {
      return MethodHandles.empty(MethodType.methodType(void.class, Text.class, type));
    }
  }

  // Text.set would copy the bytes a second time.
  public static void fill(Text text, long address, int length) throws Throwable {
    byte[] bytes = text.getBytes();
    if (bytes.length < length) {
      text.set(Memory.read(address, length), 0, length);
      return;
    }
    Memory.read(address, bytes, length);
    SET_LENGTH.invokeExact(text, length);
    SET_TEXT_LENGTH.invokeExact(text, -1);
  }

  /** Text.toString with the same result, and without its CharsetDecoder and two buffers. */
  public static String decode(Text text) {
    return new String(text.getBytes(), 0, text.getLength(), StandardCharsets.UTF_8);
  }

  /** Text.set(String) likewise, without its CharsetEncoder. */
  public static void encode(Text text, String value) throws Throwable {
    byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
    SET_BYTES.invokeExact(text, bytes);
    SET_LENGTH.invokeExact(text, bytes.length);
    SET_TEXT_LENGTH.invokeExact(text, value.length());
  }

  public static void fill(BytesWritable binary, long address, int length) {
    if (binary.getCapacity() < length) {
      binary.setSize(0);
      // A first value fills its array exactly, as in Spark; after that, growth is geometric.
      binary.setCapacity(
          (int) Math.min(Memory.MAX_LENGTH, Math.max(length, binary.getCapacity() * 3L / 2)));
    }
    binary.setSize(length);
    Memory.read(address, binary.getBytes(), length);
  }

  public static void fill(HiveDecimalWritable writable, BigDecimal value) {
    HiveDecimal decimal = HiveDecimal.create(value, false);
    if (decimal == null) {
      throw Failure.doesNotFit(value, "Hive's decimal of 38 digits");
    }
    writable.set(decimal);
  }

  public static void fill(HiveIntervalDayTimeWritable writable, Duration value) {
    // Hive gives both parts the same sign.
    Duration size = value.abs();
    int sign = value.isNegative() ? -1 : 1;
    writable.set(new HiveIntervalDayTime(sign * size.getSeconds(), sign * size.getNano()));
  }

  /** Writes the value if it fits in {@code room}, and returns its length either way. */
  public static long write(BinaryComparable value, long address, long room, boolean isText) {
    byte[] bytes = value.getBytes();
    int length = Memory.checkedLength(value.getLength());
    Objects.checkFromToIndex(0, length, bytes.length);
    if (length <= room
        && (Memory.writeFirst(bytes, length, address) & Memory.HIGH_BITS) != 0
        && isText) {
      Utf8.check(address, length);
    }
    return length;
  }

  public static Interval interval(HiveIntervalYearMonth value) {
    return new Interval(value.getTotalMonths(), 0, Duration.ZERO);
  }

  public static Interval interval(HiveIntervalDayTime value) {
    long seconds = value.getTotalSeconds();
    return new Interval(
        0,
        Math.toIntExact(seconds / SECONDS_PER_DAY),
        Duration.ofSeconds(seconds % SECONDS_PER_DAY, value.getNanos()));
  }
}
