package dev.ferry.runtime.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The routines that work a word at a time, against the obvious ones, at every short length. */
class WordsAtATimeTest {
  private static final int LONGEST = 70;
  private static final byte UNTOUCHED = 0x55;

  private final long source = Memory.UNSAFE.allocateMemory(4L * LONGEST);
  private final long target = source + 2L * LONGEST;

  @AfterEach
  void free() {
    Memory.UNSAFE.freeMemory(source);
  }

  private void assertCopied(byte[] bytes, int room, boolean high, long seen) {
    assertEquals(high, (seen & Memory.HIGH_BITS) != 0);
    assertArrayEquals(bytes, Memory.read(target, bytes.length));
    assertEquals(UNTOUCHED, Memory.UNSAFE.getByte(null, target - 1));
    assertEquals(UNTOUCHED, Memory.UNSAFE.getByte(null, target + room));
    Memory.UNSAFE.setMemory(target - 1, 2L * LONGEST, UNTOUCHED);
  }

  @Test
  void copiesStayInBoundsAndSeeEveryHighBit() {
    Memory.UNSAFE.setMemory(source, 4L * LONGEST, UNTOUCHED);
    for (int length = 0; length <= LONGEST; length++) {
      for (int high = -1; high < length; high++) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
          bytes[i] = (byte) (i == high ? 0x80 : i + 1);
        }
        Memory.copyOut(bytes, source, length);
        assertCopied(bytes, length, high >= 0, Memory.copy(source, target, length));
        for (int room : new int[] {length, length + 1, length + 16}) {
          assertCopied(bytes, room, high >= 0, Memory.write(bytes, target, room));
        }
        byte[] read = new byte[length];
        assertEquals(high >= 0, (Memory.read(source, read, length) & Memory.HIGH_BITS) != 0);
        assertArrayEquals(bytes, read);
      }
    }
  }

  @Test
  void viewsSearchAndCountAsStringsDo() {
    Random random = new Random(1);
    String[] rare = {"@", "A", "é", "€", "😀"};
    for (int trial = 0; trial < 500; trial++) {
      StringBuilder text = new StringBuilder();
      while (text.length() < LONGEST) {
        text.append(random.nextInt(12) == 0 ? rare[random.nextInt(rare.length)] : "a");
      }
      byte[] bytes = Arrays.copyOf(text.toString().getBytes(UTF_8), trial % LONGEST);
      Memory.copyOut(bytes, source, bytes.length);
      View view = View.show(new View(), source, bytes.length);
      Lease.lend(view, Thread.currentThread());
      for (int from = 0; from <= bytes.length; from++) {
        assertEquals(
            new String(bytes, ISO_8859_1).indexOf('@', from), view.indexOf((byte) '@', from));
        int to = from + random.nextInt(bytes.length - from + 1);
        assertEquals(
            IntStream.range(from, to).filter(i -> (bytes[i] & 0xC0) != 0x80).count(),
            view.codePointCount(from, to));
      }
    }
  }
}
