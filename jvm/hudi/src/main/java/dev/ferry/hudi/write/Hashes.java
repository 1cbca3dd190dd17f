package dev.ferry.hudi.write;

/** A set of well-mixed longs, whose greatest size is known. Their lowest bit does not count. */
final class Hashes {
  private final long[] slots;

  Hashes(long most) {
    slots = new long[Math.toIntExact(Long.highestOneBit(most + most / 3 + 1) * 2)];
  }

  private int slotOf(long hash) {
    int slot = (int) (hash >>> Integer.SIZE) & (slots.length - 1);
    while (slots[slot] != 0 && slots[slot] != (hash | 1)) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  void add(long hash) {
    slots[slotOf(hash)] = hash | 1;
  }

  boolean has(long hash) {
    return slots[slotOf(hash)] != 0;
  }
}
