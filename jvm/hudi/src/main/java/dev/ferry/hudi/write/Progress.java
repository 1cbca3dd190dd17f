package dev.ferry.hudi.write;

import java.util.concurrent.atomic.AtomicLong;

/** How far the process's latest write has come, for a command to show. */
public final class Progress {
  private record Step(String name, long total, AtomicLong done) {}

  private static volatile Step current = new Step("", 0, new AtomicLong());

  private Progress() {}

  /** {@code total} is zero if it is not known. */
  public static void begin(String name, long total) {
    current = new Step(name, total, new AtomicLong());
  }

  public static void advance(long amount) {
    current.done.addAndGet(amount);
  }

  /** The fraction, which is negative if it is not known, and the step's name. */
  public static String report() {
    Step step = current;
    return (step.total > 0 ? (double) step.done.get() / step.total : -1) + " " + step.name;
  }
}
