package dev.ferry.bench;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import jdk.internal.misc.Unsafe;

/** A way of running a function over off-heap columns without ferry. */
public abstract class Technique {
  static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long BYTES = firstByteOffset();

  int rows;
  int groupCount;
  long groups;

  /** The first argument's values or offsets. */
  long in;

  /** The second argument's values, or the first's characters. */
  long secondIn;

  long out;
  long outOffsets;
  long outCharacters;

  public static Object create(String name, long[] job) throws Exception {
    Technique made =
        (Technique) Class.forName("dev.ferry.bench." + name).getConstructor().newInstance();
    made.rows = (int) job[0];
    made.groupCount = (int) job[1];
    made.groups = job[2];
    made.in = job[3];
    made.secondIn = job[4];
    made.out = job[5];
    made.outOffsets = job[6];
    made.outCharacters = job[7];
    made.reset();
    return made;
  }

  // The method returns an int on JDK 17 and a long on 25, so a direct call links on only one.
  private static long firstByteOffset() {
    try {
      Method offset = Unsafe.class.getMethod("arrayBaseOffset", Class.class);
      return ((Number) offset.invoke(UNSAFE, byte[].class)).longValue();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Unsafe has no arrayBaseOffset", e);
    }
  }

  public static String jdk() {
    return System.getProperty("java.vm.name") + " " + Runtime.version();
  }

  public abstract void run(int first, int end) throws Exception;

  /** Makes any state afresh. It is not timed. */
  public void reset() throws Exception {}

  /** Writes any results that {@link #run} did not. It is not timed. */
  public void publish() throws Exception {}

  static long longAt(long column, int row) {
    return UNSAFE.getLong(null, column + 8L * row);
  }

  static int intAt(long column, int row) {
    return UNSAFE.getInt(null, column + 4L * row);
  }

  final void putLong(int row, long value) {
    UNSAFE.putLong(null, out + 8L * row, value);
  }

  final String textAt(int row) {
    int start = intAt(in, row);
    byte[] bytes = new byte[intAt(in, row + 1) - start];
    UNSAFE.copyMemory(null, secondIn + start, bytes, BYTES, bytes.length);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  final String[] allTexts() {
    String[] texts = new String[rows];
    for (int row = 0; row < rows; row++) {
      texts[row] = textAt(row);
    }
    return texts;
  }

  final void putText(int row, String text) {
    int start = intAt(outOffsets, row);
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    UNSAFE.copyMemory(bytes, BYTES, null, outCharacters + start, bytes.length);
    UNSAFE.putInt(null, outOffsets + 4L * (row + 1), start + bytes.length);
  }
}
