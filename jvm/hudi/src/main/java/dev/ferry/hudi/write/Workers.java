package dev.ferry.hudi.write;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** The threads of one write. A small heap means fewer. */
public final class Workers implements AutoCloseable {
  private static final long LEAST_BYTES_A_THREAD = 48 << 20;

  public final int count;
  private final ExecutorService pool;

  /** {@code wanted} is zero for all cores. */
  public Workers(long wanted) {
    Runtime runtime = Runtime.getRuntime();
    long asked = wanted > 0 ? wanted : runtime.availableProcessors();
    count = (int) Math.max(1, Math.min(asked, runtime.maxMemory() / LEAST_BYTES_A_THREAD));
    pool =
        Executors.newFixedThreadPool(
            count,
            task -> {
              Thread thread = new Thread(task, "ferry-hudi");
              thread.setDaemon(true);
              return thread;
            });
  }

  <T> Future<T> start(Callable<T> task) {
    return pool.submit(task);
  }

  /** Returns at the first failure, or when all have ended. */
  public void runAll(List<Callable<Void>> tasks) throws InterruptedException, ExecutionException {
    CompletionService<Void> ended = new ExecutorCompletionService<>(pool);
    tasks.forEach(ended::submit);
    for (int i = 0; i < tasks.size(); i++) {
      ended.take().get();
    }
  }

  /** A long task calls this now and then. */
  public static void checkStopped() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  /** Afterwards no task writes any more. */
  @Override
  public void close() {
    pool.shutdownNow();
    try {
      pool.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
