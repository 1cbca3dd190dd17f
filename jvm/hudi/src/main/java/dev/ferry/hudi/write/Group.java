package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Spool;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieLogFile;

/** A file group, and what one commit does to it. */
final class Group {
  /** What Hudi's own columns add to a row in a log. */
  private static final int META_BYTES = 90;

  final int partition;

  /** Its latest slice, or null if the commit begins it. */
  final FileSlice slice;

  /** Rows in place of stored ones, and deletes, in the order of their keys. */
  final Spool.Lane changes;

  /** Rows with new keys, or null. */
  Spool.Lane inserts;

  /** How many stored rows the changes take the place of. */
  long replaced;

  /** Whether it gets a new base file, where it would otherwise get a log. */
  boolean isRewritten;

  Group(int partition, FileSlice slice, Spool.Lane changes) {
    this.partition = partition;
    this.slice = slice;
    this.changes = changes;
  }

  boolean isTouched() {
    return changes.count() > 0 || inserts != null;
  }

  long storedBytes() {
    return slice == null
        ? 0
        : slice.getBaseFile().map(HoodieBaseFile::getFileSize).orElse(0L)
            + slice.getLogFiles().mapToLong(HoodieLogFile::getFileSize).sum();
  }

  /** About how large its logs are once the changes are in them. */
  long logBytesAfter() {
    return slice.getLogFiles().mapToLong(HoodieLogFile::getFileSize).sum()
        + changes.bytes()
        + META_BYTES * changes.count();
  }

  /** A measure of the time that writing it takes. */
  long work() {
    return (isRewritten ? storedBytes() : 0)
        + changes.bytes()
        + (inserts == null ? 0 : inserts.bytes());
  }
}
