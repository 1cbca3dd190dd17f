package dev.ferry.hiveql.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Searches that look at eight bytes at a time. */
final class Bytes {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Bytes() {}

  /** Its lowest bit is in the first byte of {@code word} that is {@code wanted}. */
  private static long matches(long word, int wanted) {
    long zeroed = word ^ (ONES * (wanted & 0xFF));
    return (zeroed - ONES) & ~zeroed & HIGH_BITS;
  }

  /** The first place of either byte, or else {@code end}. */
  static int find(byte[] bytes, int from, int end, byte one, byte other) {
    int at = from;
    for (; at < end && at <= bytes.length - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      long found = matches(word, one) | matches(word, other);
      if (found != 0) {
        return Math.min(end, at + (Long.numberOfTrailingZeros(found) >>> 3));
      }
    }
    while (at < end && bytes[at] != one && bytes[at] != other) {
      at++;
    }
    return Math.min(at, end);
  }

  static int lineEnd(byte[] bytes, int from, int end) {
    return find(bytes, from, end, (byte) '\n', (byte) '\r');
  }

  static boolean isAscii(byte[] bytes, int length) {
    long all = 0;
    int at = 0;
    for (; at <= length - Long.BYTES; at += Long.BYTES) {
      all |= (long) WORDS.get(bytes, at);
    }
    for (; at < length; at++) {
      all |= bytes[at];
    }
    return (all & HIGH_BITS) == 0;
  }
}
