package dev.ferry.hudi.spill;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;

/** Sorts entries within a fixed amount of memory. Equal ones stay in the order that they came. */
public final class Sorter implements AutoCloseable {
  /** What is compared. */
  public enum By {
    PARTITION_AND_KEY,
    KEY;

    private int from(int start) {
      return start + (this == KEY ? Entry.KEY : Entry.PARTITION);
    }

    public int compare(Entry left, Entry right) {
      return Arrays.compareUnsigned(
          left.array,
          from(left.start),
          Entry.keyEnd(left.array, left.start),
          right.array,
          from(right.start),
          Entry.keyEnd(right.array, right.start));
    }
  }

  // A long holds a few bytes of an entry's key, how many of them there are, and the entry's index.
  private static final int INDEX_BITS = 20;
  private static final int COUNT_BITS = 3;
  private static final int STEP = 5;
  private static final int MOST_ENTRIES = 1 << INDEX_BITS;

  private final By by;
  private final int mostBytes;
  private final Spool spool = new Spool();
  private final List<Spool.Lane> runs = new ArrayList<>();
  private Bytes held = new Bytes(0);
  private int[] starts = new int[1 << 10];
  private int count;

  /** {@code mostBytes} is a power of two. */
  public Sorter(By by, int mostBytes) {
    this.by = by;
    this.mostBytes = mostBytes;
  }

  public synchronized void addAll(Bytes entries) {
    for (int at = 0, length; at < entries.length; at += length) {
      length = Bytes.intAt(entries.array, at);
      if (count == MOST_ENTRIES || (count > 0 && held.length + length > mostBytes)) {
        endRun();
      }
      if (held.length + length > held.array.length) {
        held.array = Arrays.copyOf(held.array, Integer.highestOneBit(held.length + length) * 2);
      }
      if (count == starts.length) {
        starts = Arrays.copyOf(starts, count * 2);
      }
      starts[count++] = held.length;
      held.write(entries.array, at, length);
    }
  }

  private void endRun() {
    long[] order = new long[count];
    Arrays.setAll(order, index -> index);
    sort(order, 0, count, 0);
    Spool.Lane run = spool.lane();
    Entry entry = new Entry();
    entry.array = held.array;
    for (long each : order) {
      entry.start = starts[indexOf(each)];
      run.add(entry);
    }
    runs.add(run);
    held.length = count = 0;
  }

  private static int indexOf(long packed) {
    return (int) packed & (MOST_ENTRIES - 1);
  }

  // The keys in the range agree in their first `depth` bytes.
  private void sort(long[] order, int from, int to, int depth) {
    for (; ; depth += STEP) {
      for (int i = from; i < to; i++) {
        order[i] = pack(indexOf(order[i]), depth);
      }
      Arrays.sort(order, from, to);
      // A loop, where recursion would go as deep as the common prefix is long.
      if (order[from] >> INDEX_BITS != order[to - 1] >> INDEX_BITS || !mayGoOn(order[from])) {
        break;
      }
    }
    for (int first = from, end; first < to; first = end) {
      long bytes = order[first] >> INDEX_BITS;
      end = first + 1;
      while (end < to && order[end] >> INDEX_BITS == bytes) {
        end++;
      }
      if (end - first > 1 && mayGoOn(order[first])) {
        sort(order, first, end, depth + STEP);
      }
    }
  }

  private static boolean mayGoOn(long packed) {
    return (packed >> INDEX_BITS & ((1 << COUNT_BITS) - 1)) > STEP;
  }

  private long pack(int index, int depth) {
    int from = by.from(starts[index]) + depth;
    int left = Entry.keyEnd(held.array, starts[index]) - from;
    long bytes = 0;
    for (int i = 0; i < STEP; i++) {
      bytes = bytes << Byte.SIZE | (i < left ? held.array[from + i] & 0xFF : 0);
    }
    return (bytes << COUNT_BITS | Math.min(left, STEP + 1)) << INDEX_BITS | index;
  }

  /** Nothing may be added afterwards. */
  public synchronized Cursor sorted() {
    if (count > 0) {
      endRun();
    }
    held = null;
    starts = null;
    return new Merger();
  }

  /** A run's cursor, at {@code entry}. */
  private record Head(int run, Cursor rest, Entry entry) {}

  private final class Merger implements Cursor {
    private final PriorityQueue<Head> waiting = new PriorityQueue<>(this::compare);
    private Head given;

    Merger() {
      for (int run = 0; run < runs.size(); run++) {
        Cursor rest = runs.get(run).read();
        waiting.add(new Head(run, rest, rest.next()));
      }
    }

    private int compare(Head left, Head right) {
      int order = by.compare(left.entry, right.entry);
      return order != 0 ? order : Integer.compare(left.run, right.run);
    }

    @Override
    public Entry next() {
      if (given == null || given.rest.next() == null) {
        given = waiting.poll();
      } else if (!waiting.isEmpty() && compare(given, waiting.peek()) > 0) {
        waiting.add(given);
        given = waiting.poll();
      }
      return given == null ? null : given.entry;
    }
  }

  @Override
  public void close() throws IOException {
    spool.close();
  }
}
