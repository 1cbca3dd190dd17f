package dev.ferry.hiveql.function;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Stops a statement whose aggregates' states are about to fill the Java heap, where DuckDB cannot
 * spill them. The session then runs it again by sorting.
 */
public final class Crowding {
  private static final int ROWS_BETWEEN_LOOKS = 2048;

  // Shares of the heap. Merging the threads' states takes as much again as they hold.
  private static final double SUSPECT = 0.35;
  private static final double CROWDED = 0.25;

  private static final AtomicBoolean STOPPED = new AtomicBoolean();

  private int rows;

  /** Whether a statement has been stopped since this was last asked. */
  public static boolean hasStopped() {
    return STOPPED.getAndSet(false);
  }

  void countRow() throws HiveException {
    if (++rows % ROWS_BETWEEN_LOOKS == 0 && isCrowded()) {
      STOPPED.set(true);
      throw new HiveException("the groups do not fit in the Java heap");
    }
  }

  private static boolean isCrowded() {
    if (usedShare() < SUSPECT || oldShare() < SUSPECT) {
      return false;
    }
    System.gc();
    return usedShare() > CROWDED;
  }

  private static double usedShare() {
    Runtime heap = Runtime.getRuntime();
    return (double) (heap.totalMemory() - heap.freeMemory()) / heap.maxMemory();
  }

  // Of the heap's pools, only that of old objects has a threshold.
  private static double oldShare() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .filter(MemoryPoolMXBean::isUsageThresholdSupported)
            .mapToDouble(pool -> pool.getUsage().getUsed())
            .sum()
        / Runtime.getRuntime().maxMemory();
  }
}
