package dev.ferry.hiveql.warehouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Named locks between processes: bytes of one file, which the system frees when a process dies. */
final class Locks implements Closeable {
  private static final long PAUSE_NANOS = 5_000_000;

  private final RandomAccessFile file;
  private final boolean writable;
  private final Map<String, FileLock> held = new HashMap<>();

  Locks(Path path) throws IOException {
    writable = Files.notExists(path) || Files.isWritable(path);
    file = new RandomAccessFile(path.toFile(), writable ? "rw" : "r");
  }

  boolean isWritable() {
    return writable;
  }

  boolean holds(String name) {
    return held.containsKey(name);
  }

  private static long position(String name) {
    long position = 0;
    for (Checksum sum : List.of(new CRC32(), new CRC32C())) {
      sum.update(name.getBytes(UTF_8));
      position = (position << 31) | (sum.getValue() >>> 1);
    }
    return position;
  }

  /** Takes all or none, so that two processes never hold a part each. */
  boolean tryTake(Collection<String> names, boolean shared) throws IOException {
    List<String> taken = new ArrayList<>();
    for (String name : names) {
      if (!holds(name)) {
        FileLock lock = file.getChannel().tryLock(position(name), 1, shared || !writable);
        if (lock == null) {
          release(taken::contains);
          return false;
        }
        held.put(name, lock);
        taken.add(name);
      }
    }
    return true;
  }

  /** Runs {@code waiting} between attempts, and that may end the wait by throwing. */
  void take(Collection<String> names, boolean shared, Runnable waiting) throws IOException {
    while (!tryTake(names, shared)) {
      waiting.run();
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  void release(Predicate<String> which) throws IOException {
    for (String name : List.copyOf(held.keySet())) {
      if (which.test(name)) {
        held.remove(name).release();
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
