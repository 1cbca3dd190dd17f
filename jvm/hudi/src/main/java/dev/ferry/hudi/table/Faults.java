package dev.ferry.hudi.table;

import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Failures;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.util.List;

/** The failures of this module. */
public final class Faults {
  private Faults() {}

  /** A fault in what the user typed, which a command takes for wrong usage. */
  public static Failure usage(String message) {
    return new Failure(Status.SYNTAX, message);
  }

  public static Failure unsupported(String message) {
    return new Failure(Status.UNSUPPORTED, message);
  }

  /** Words whatever Hudi threw. {@code doing} is such as "cannot read /data/orders". */
  public static RuntimeException explain(String doing, Throwable thrown) {
    List<Throwable> chain = Failures.chain(thrown);
    for (Throwable link : chain) {
      if (link instanceof Failure worded) {
        return worded;
      }
      if (link instanceof InterruptedException) {
        return new Failure(Status.CANCELLED, "cancelled");
      }
      if (link instanceof OutOfMemoryError) {
        return new Failure(
            Status.NO_MEMORY,
            doing + ": the Java heap is full. Raise --memory-mib, or lower --threads");
      }
    }
    Throwable root = chain.get(chain.size() - 1);
    boolean isPlain =
        root.getMessage() != null
            && (root instanceof IOException
                || root.getClass() == RuntimeException.class
                || root.getClass().getName().matches("org\\.apache\\.(hudi|parquet)\\..*"));
    return isPlain
        ? new Failure(Status.IO, doing + ": " + root.getMessage())
        : new Failure(Status.IO, doing, root);
  }
}
