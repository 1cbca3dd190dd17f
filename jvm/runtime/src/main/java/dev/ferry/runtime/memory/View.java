package dev.ferry.runtime.memory;

import dev.ferry.api.BytesView;
import dev.ferry.api.TextView;
import java.util.Objects;
import jdk.internal.misc.Unsafe;

/** An argument's bytes, in place. */
public final class View extends Lease implements TextView {
  private static final Unsafe UNSAFE = Memory.UNSAFE;
  private static final long LOW_BITS = 0x0101010101010101L;

  private long address;
  private int length;

  public static View show(View view, long address, int length) {
    view.address = address;
    view.length = length;
    return view;
  }

  /** As {@link Memory#writeIfRoom}; with {@code text} the bytes must be UTF-8. */
  public static long write(BytesView given, long to, long room, boolean text) {
    View view = (View) given;
    int length = view.length();
    if (length <= room && (Memory.copy(view.address, to, length) & Memory.HIGH_BITS) != 0 && text) {
      Utf8.check(to, length);
    }
    return length;
  }

  long addressOf(int from, int to) {
    Objects.checkFromToIndex(from, to, length());
    return address + from;
  }

  @Override
  public int length() {
    checkOwner();
    return length;
  }

  @Override
  public byte byteAt(int index) {
    return UNSAFE.getByte(null, address + Objects.checkIndex(index, length()));
  }

  @Override
  public int indexOf(byte value, int from) {
    long last = length() - 8L;
    long at = Math.max(from, 0);
    if (last < 0) {
      return scan(value, (int) at);
    }
    long pattern = (value & 0xFF) * LOW_BITS;
    // Two words at a time, with no branch on which of them has the byte.
    for (; at + 8 <= last; at += 16) {
      int low = Long.numberOfTrailingZeros(zeroBytes(wordAt(at) ^ pattern));
      int high = Long.numberOfTrailingZeros(zeroBytes(wordAt(at + 8) ^ pattern));
      int bits = low + (high & -(low >> 6));
      if (bits < 128) {
        return (int) at + (bits >> 3);
      }
    }
    if (at < last) {
      long found = zeroBytes(wordAt(at) ^ pattern);
      if (found != 0) {
        return (int) at + (Long.numberOfTrailingZeros(found) >> 3);
      }
      at += 8;
    }
    if (at >= length) {
      return -1;
    }
    // The last word overlaps bytes that were searched or skipped: shift those out.
    long skipped = (at - last) * 8;
    long found = zeroBytes((wordAt(last) ^ pattern) >>> skipped) & (-1L >>> skipped);
    return found == 0 ? -1 : (int) at + (Long.numberOfTrailingZeros(found) >> 3);
  }

  private long wordAt(long index) {
    return UNSAFE.getLong(null, address + index);
  }

  // Its lowest set bit is in the first byte of `word` that is zero.
  private static long zeroBytes(long word) {
    return (word - LOW_BITS) & ~word & Memory.HIGH_BITS;
  }

  private int scan(byte value, int from) {
    for (int i = from; i < length; i++) {
      if (UNSAFE.getByte(null, address + i) == value) {
        return i;
      }
    }
    return -1;
  }

  @Override
  public boolean contentEquals(byte[] bytes) {
    boolean same = length() == bytes.length;
    for (int i = 0; same && i < bytes.length; i++) {
      same = UNSAFE.getByte(null, address + i) == bytes[i];
    }
    return same;
  }

  @Override
  public int codePointCount(int from, int to) {
    Objects.checkFromToIndex(from, to, length());
    if (to - from <= 16
        && from <= length - 16
        && ((wordAt(from) | wordAt(from + 8L)) & Memory.HIGH_BITS) == 0) {
      return to - from;
    }
    return to - from - continuations(from, to);
  }

  // In UTF-8, a byte of the form 10xxxxxx continues a character.
  private int continuations(int from, int to) {
    int count = 0;
    for (; from <= to - 8; from += 8) {
      long word = wordAt(from);
      count += Long.bitCount(word & ~(word << 1) & Memory.HIGH_BITS);
    }
    for (; from < to; from++) {
      count += (UNSAFE.getByte(null, address + from) & 0xC0) == 0x80 ? 1 : 0;
    }
    return count;
  }

  @Override
  public byte[] toByteArray() {
    return Memory.read(address, length());
  }

  @Override
  public String toString() {
    return Utf8.decode(toByteArray());
  }
}
