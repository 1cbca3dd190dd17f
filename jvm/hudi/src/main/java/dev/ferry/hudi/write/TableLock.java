package dev.ferry.hudi.write;

import dev.ferry.runtime.frame.Host;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/**
 * Lets one of ferry's writers at a time at a table. It is the kernel's lock on a file, so it ends
 * with its process however that ends.
 */
public final class TableLock implements AutoCloseable {
  private static final int POLL_MILLIS = 50;

  /** A process loses its lock on closing any descriptor of the file, so it opens only one. */
  private static final Map<Path, TableLock> HELD = new HashMap<>();

  private final Path path;
  private final FileChannel file;
  private boolean isReserved;

  private TableLock(Path path, FileChannel file) {
    this.path = path;
    this.file = file;
  }

  /** Waits for it. */
  public static TableLock take(Path table) throws IOException, InterruptedException {
    Path folder =
        Files.createDirectories(table.resolve(HoodieTableMetaClient.AUXILIARYFOLDER_NAME));
    Path path = folder.toRealPath().resolve("ferry.lock");
    TableLock lock = tryTaking(path);
    if (lock == null) {
      Host.warn("waiting for another writer of " + table);
      Progress.begin("waiting", 0);
    }
    for (; lock == null; lock = tryTaking(path)) {
      Thread.sleep(POLL_MILLIS);
    }
    return lock;
  }

  /** Takes it on behalf of this process's next {@link #take}, or until the process ends. */
  public static void reserve(Path table) throws IOException, InterruptedException {
    TableLock lock = take(table);
    synchronized (HELD) {
      lock.isReserved = true;
    }
  }

  private static TableLock tryTaking(Path path) throws IOException {
    synchronized (HELD) {
      TableLock held = HELD.get(path);
      if (held != null) {
        boolean isFree = held.isReserved;
        held.isReserved = false;
        return isFree ? held : null;
      }
      FileChannel file =
          FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        if (file.tryLock() != null) {
          HELD.put(path, new TableLock(path, file));
        }
      } finally {
        if (!HELD.containsKey(path)) {
          file.close();
        }
      }
      return HELD.get(path);
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (HELD) {
      HELD.remove(path, this);
      file.close();
    }
  }
}
