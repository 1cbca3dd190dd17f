package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Entry;
import java.util.ArrayList;
import java.util.List;

/** Which keys a batch may have, in a fixed amount of memory. */
final class KeyFilter {
  private static final int BITS = 26;
  private static final int MOST_LISTED = 20_000;

  private final long[] words = new long[1 << (BITS - 6)];

  /** All the keys, as long as they are few. */
  private List<String> listed = new ArrayList<>();

  private String least;
  private String greatest;

  void add(Entry entry) {
    long hash = entry.keyHash();
    words[wordOf(hash)] |= bitsOf(hash);
    if (listed != null) {
      listed.add(entry.key());
      listed = listed.size() > MOST_LISTED ? null : listed;
    }
  }

  void addRange(String from, String to) {
    least = least == null || from.compareTo(least) < 0 ? from : least;
    greatest = greatest == null || to.compareTo(greatest) > 0 ? to : greatest;
  }

  private static int wordOf(long hash) {
    return (int) (hash >>> (Long.SIZE - BITS + 6));
  }

  private static long bitsOf(long hash) {
    return 1L << hash | 1L << (hash >>> 6);
  }

  boolean mayHave(long hash) {
    return (words[wordOf(hash)] & bitsOf(hash)) == bitsOf(hash);
  }

  /** Whether it may have a key of a file whose keys are in that range. */
  boolean mayHaveBetween(String from, String to) {
    return listed != null
        ? listed.stream().anyMatch(key -> key.compareTo(from) >= 0 && key.compareTo(to) <= 0)
        : from.compareTo(greatest) <= 0 && to.compareTo(least) >= 0;
  }
}
