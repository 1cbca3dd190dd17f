package dev.ferry.runtime.aggregate;

import dev.ferry.runtime.bridge.Failure;
import dev.ferry.runtime.bridge.Status;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.internal.misc.Unsafe;

/**
 * States by group number. Pages never move, so threads that work on different groups need no lock.
 */
public final class StateTable {
  private static final int PAGE_BITS = 10;
  private static final int PAGE_SIZE = 1 << PAGE_BITS;

  /** FERRY_MAX_GROUPS. */
  private static final long MAX_GROUPS = (1L << 31) - 1024;

  /** The handles that share the table. */
  final AtomicInteger users = new AtomicInteger();

  final AtomicLong live = new AtomicLong();
  volatile boolean poisoned;
  private volatile Object[][] pages = new Object[1][];

  /** The pages as they are now. Pages added later may be missing from the array. */
  public Object[][] pages() {
    return pages;
  }

  public static Object find(Object[][] pages, int group) {
    int index = group >>> PAGE_BITS;
    Object[] page = index < pages.length ? pages[index] : null;
    return page == null ? null : page[group & (PAGE_SIZE - 1)];
  }

  /** Sets a group whose page is among {@code pages}. */
  public static void replace(Object[][] pages, int group, Object state) {
    pages[group >>> PAGE_BITS][group & (PAGE_SIZE - 1)] = required(state);
  }

  static Object required(Object state) {
    if (state == null) {
      throw new Failure(Status.THROWN, "the function returned null in place of a state");
    }
    return state;
  }

  Object get(int group) {
    return find(pages, group);
  }

  void set(int group, Object state) {
    int index = group >>> PAGE_BITS;
    Object[][] known = pages;
    replace(index < known.length && known[index] != null ? known : withPageOf(group), group, state);
  }

  private synchronized Object[][] withPageOf(int group) {
    if (Integer.toUnsignedLong(group) >= MAX_GROUPS) {
      throw new Failure(
          Status.INVALID,
          "the group number " + Integer.toUnsignedLong(group) + " is not below " + MAX_GROUPS);
    }
    int index = group >>> PAGE_BITS;
    Object[][] known =
        index < pages.length ? pages : Arrays.copyOf(pages, Integer.highestOneBit(index) * 2);
    if (known[index] == null) {
      known[index] = new Object[PAGE_SIZE];
    }
    pages = known;
    return known;
  }

  /** Empties a group and gives the state that it had, or null. */
  Object remove(int group) {
    Object state = get(group);
    if (state != null) {
      pages[group >>> PAGE_BITS][group & (PAGE_SIZE - 1)] = null;
    }
    return state;
  }

  Stream<Object> states() {
    return Arrays.stream(pages)
        .filter(Objects::nonNull)
        .flatMap(Arrays::stream)
        .filter(Objects::nonNull);
  }

  /** About {@code count} states, spread over the table. */
  List<Object> sample(int count) {
    List<Object[]> used = Arrays.stream(pages).filter(Objects::nonNull).toList();
    if (live.get() <= count || live.get() * 16 < (long) used.size() * PAGE_SIZE) {
      List<Object> all = states().toList();
      int step = Math.max(1, all.size() / count);
      return IntStream.range(0, all.size() / step).mapToObj(i -> all.get(i * step)).toList();
    }
    SplittableRandom random = new SplittableRandom(live.get());
    return Stream.generate(() -> used.get(random.nextInt(used.size()))[random.nextInt(PAGE_SIZE)])
        .limit(count * 64L)
        .filter(Objects::nonNull)
        .limit(count)
        .toList();
  }

  long ownBytes() {
    return Arrays.stream(pages).filter(Objects::nonNull).count()
        * PAGE_SIZE
        * Unsafe.ARRAY_OBJECT_INDEX_SCALE;
  }

  void poison() {
    poisoned = true;
    Arrays.fill(pages, null);
  }
}
