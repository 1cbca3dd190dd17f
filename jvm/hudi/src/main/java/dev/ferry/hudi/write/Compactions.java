package dev.ferry.hudi.write;

import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Table;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.CompactionUtils;

/** Runs compactions. Some readers miss every commit after one that has not ended. */
public final class Compactions {
  /** In each commit and plan of ferry's. A commit's notes pass to the plan that it makes. */
  public static final Map<String, String> SIGNATURE = Map.of("ferry.writer", "1");

  private static final long HEAP_A_THREAD = 256 << 20;

  private Compactions() {}

  /** Runs a plan. Hudi's streams take the pool that they are in, which suits the heap's size. */
  public static HoodieCommitMetadata run(Writer writer, String instant) {
    Runtime runtime = Runtime.getRuntime();
    long threads = Math.min(runtime.availableProcessors(), runtime.maxMemory() / HEAP_A_THREAD);
    ForkJoinPool pool = new ForkJoinPool((int) Math.max(1, threads), Worker::new, null, false);
    try {
      return pool.submit(() -> writer.client().compact(instant, true))
          .get()
          .getCommitMetadata()
          .get();
    } catch (InterruptedException | ExecutionException e) {
      throw Faults.explain("cannot compact " + writer.table().folder(), e);
    } finally {
      pool.shutdownNow();
    }
  }

  private static final class Worker extends ForkJoinWorkerThread {
    Worker(ForkJoinPool pool) {
      super(pool);
      setContextClassLoader(Worker.class.getClassLoader());
    }
  }

  public static List<String> pending(Table table) {
    return table
        .meta()
        .getActiveTimeline()
        .filterPendingCompactionTimeline()
        .getInstantsAsStream()
        .map(HoodieInstant::requestedTime)
        .toList();
  }

  /** Completes those that a stopped ferry left, and gives the table afterwards. Under the lock. */
  static Table finishOwn(Table table, Settings settings) throws IOException {
    List<String> own = pending(table).stream().filter(each -> isOwn(table, each)).toList();
    boolean leavesToOthers =
        Boolean.parseBoolean(settings.tuning().get("hoodie.compact.schedule.inline"));
    if (own.isEmpty() || leavesToOthers) {
      return table;
    }
    Progress.begin("compacting", 0);
    int threads = Runtime.getRuntime().availableProcessors();
    try (Writer writer = new Writer(table, settings, table.schema(), threads)) {
      own.forEach(instant -> run(writer, instant));
    }
    return Table.open(table.folder());
  }

  private static boolean isOwn(Table table, String instant) {
    Map<String, String> notes =
        CompactionUtils.getCompactionPlan(table.meta(), instant).getExtraMetadata();
    return notes != null && notes.keySet().containsAll(SIGNATURE.keySet());
  }
}
