package dev.ferry.hudi.spill;

import java.io.OutputStream;
import java.util.Arrays;

/** A growing array for one thread. It holds entries, each of which begins with its own length. */
public final class Bytes extends OutputStream {
  public byte[] array;
  public int length;

  public Bytes(int capacity) {
    array = new byte[capacity];
  }

  public static int intAt(byte[] array, int at) {
    return array[at] << 24
        | (array[at + 1] & 0xFF) << 16
        | (array[at + 2] & 0xFF) << 8
        | (array[at + 3] & 0xFF);
  }

  public static void setInt(byte[] array, int at, int value) {
    array[at] = (byte) (value >> 24);
    array[at + 1] = (byte) (value >> 16);
    array[at + 2] = (byte) (value >> 8);
    array[at + 3] = (byte) value;
  }

  /** Makes it longer, and returns where the new bytes begin. */
  public int extend(int count) {
    int start = length;
    length = Math.addExact(start, count);
    if (length > array.length) {
      array = Arrays.copyOf(array, Math.max(length, array.length * 2));
    }
    return start;
  }

  @Override
  public void write(int value) {
    int at = extend(1);
    array[at] = (byte) value;
  }

  @Override
  public void write(byte[] from, int start, int count) {
    int at = extend(count);
    System.arraycopy(from, start, array, at, count);
  }
}
