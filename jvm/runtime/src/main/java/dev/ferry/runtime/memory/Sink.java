package dev.ferry.runtime.memory;

import dev.ferry.api.BytesView;
import dev.ferry.api.TextWriter;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/**
 * A result written in place. A function cannot pause, so what overflows goes to the heap. Once that
 * has happened the JIT compiles slower appends for every function, so near the end of the output a
 * result is built in scratch bytes and copied, and only a long one overflows.
 */
public final class Sink extends Lease implements TextWriter {
  private static final Unsafe UNSAFE = Memory.UNSAFE;
  private static final long SPILLED = -1;
  private static final long IS_NULL = -2;

  private long start;
  private long next;

  /** Where the room ends, or SPILLED or IS_NULL, which no address is below. */
  private long end;

  private long seen;
  private ByteArrayOutputStream spill;

  public static Sink begin(Sink sink, long address, long room) {
    sink.start = address;
    sink.next = address;
    sink.end = address + Math.min(room, Memory.MAX_LENGTH);
    sink.seen = 0;
    return sink;
  }

  /** The sink, or null if the function chose NULL. */
  public static Sink result(Sink sink) {
    return sink.end == IS_NULL ? null : sink;
  }

  /** As {@link Memory#writeIfRoom}. Most results are at {@code address} already. */
  public static long write(Sink sink, long address, long room, boolean text) {
    if (sink.end == SPILLED) {
      return sink.writeSpill(address, room, text);
    }
    long size = sink.next - sink.start;
    if (text && (sink.seen & Memory.HIGH_BITS) != 0) {
      Utf8.check(sink.start, size);
    }
    if (sink.start != address && size <= room) {
      Memory.copy(sink.start, address, (int) size);
    }
    return size;
  }

  private long writeSpill(long address, long room, boolean text) {
    if (spill.size() > room) {
      return spill.size();
    }
    byte[] bytes = spill.toByteArray();
    spill = null;
    return text
        ? Utf8.writeChecked(bytes, address, room)
        : Memory.writeIfRoom(bytes, address, room);
  }

  private boolean fits(int count) {
    checkOwner();
    return next + count <= end;
  }

  private TextWriter overflow(byte[] bytes) {
    if (end >= 0) {
      spill = new ByteArrayOutputStream();
      spill.writeBytes(Memory.read(start, (int) (next - start)));
      end = SPILLED;
    }
    if (end == SPILLED) {
      Memory.checkedLength((long) spill.size() + bytes.length);
      spill.writeBytes(bytes);
    }
    return this;
  }

  @Override
  public TextWriter append(byte value) {
    if (!fits(1)) {
      return overflow(new byte[] {value});
    }
    UNSAFE.putByte(null, next++, value);
    seen |= value;
    return this;
  }

  @Override
  public TextWriter append(byte[] bytes) {
    if (!fits(bytes.length)) {
      return overflow(bytes);
    }
    seen |= Memory.write(bytes, next);
    next += bytes.length;
    return this;
  }

  @Override
  public TextWriter append(BytesView view) {
    return append(view, 0, view.length());
  }

  @Override
  public TextWriter append(BytesView view, int from, int to) {
    long source = ((View) view).addressOf(from, to);
    int count = to - from;
    if (!fits(count)) {
      return overflow(Memory.read(source, count));
    }
    seen |= Memory.copy(source, next, count);
    next += count;
    return this;
  }

  @Override
  public TextWriter repeat(byte value, int count) {
    if (count < 0) {
      throw new IllegalArgumentException("count is negative: " + count);
    }
    // Whole words are stored, so up to 16 bytes past the run must be free.
    if (count > Memory.MAX_LENGTH || !fits(count + 16)) {
      byte[] bytes = new byte[Memory.checkedLength(count)];
      Arrays.fill(bytes, value);
      return append(bytes);
    }
    long word = (value & 0xFF) * 0x0101010101010101L;
    long at = next;
    next += count;
    do {
      UNSAFE.putLong(null, at, word);
      UNSAFE.putLong(null, at + 8, word);
      at += 16;
    } while (at < next);
    seen |= word;
    return this;
  }

  @Override
  public TextWriter append(String text) {
    if (fits(text.length())) {
      long size = Utf8.write(text, next, end - next);
      if (size <= end - next) {
        next += size;
        seen |= size == text.length() ? 0 : Memory.HIGH_BITS;
        return this;
      }
    }
    return overflow(Utf8.encode(text));
  }

  @Override
  public TextWriter appendCodePoint(int codePoint) {
    if (codePoint >>> 7 == 0) {
      return append((byte) codePoint);
    }
    if (!Character.isValidCodePoint(codePoint)) {
      throw new IllegalArgumentException("not a code point: " + codePoint);
    }
    int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    append((byte) (0xFF80 >> following | codePoint >> (6 * following)));
    while (following-- > 0) {
      append((byte) (0x80 | (codePoint >> (6 * following) & 0x3F)));
    }
    return this;
  }

  @Override
  public void setNull() {
    checkOwner();
    end = IS_NULL;
  }
}
