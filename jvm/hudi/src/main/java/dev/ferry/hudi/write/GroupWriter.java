package dev.ferry.hudi.write;

import dev.ferry.hudi.read.Snapshot;
import dev.ferry.hudi.spill.Cursor;
import dev.ferry.hudi.spill.Entry;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieEmptyRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.io.HoodieAppendHandle;

/** Writes one file group's part of a commit: a base file, or a log. */
final class GroupWriter {
  private static final int BYTES_A_REPORT = 1 << 16;

  private final Commit commit;
  private final Snapshot snapshot;
  private final Group group;
  private final String partition;
  private final int task;
  private long unreported;

  /** {@code task} is different for each group of the commit. */
  GroupWriter(Commit commit, Snapshot snapshot, Group group, String partition, int task) {
    this.commit = commit;
    this.snapshot = snapshot;
    this.group = group;
    this.partition = partition;
    this.task = task;
  }

  List<HoodieWriteStat> write() throws IOException, InterruptedException {
    return group.isRewritten ? List.of(writeBaseFile()) : writeLog();
  }

  private Entry counted(Entry entry) throws InterruptedException {
    Workers.checkStopped();
    unreported += entry.length();
    if (unreported > BYTES_A_REPORT) {
      Progress.advance(unreported);
      unreported = 0;
    }
    return entry;
  }

  private HoodieWriteStat writeBaseFile() throws IOException, InterruptedException {
    long inserts = group.inserts == null ? 0 : group.inserts.count();
    String id =
        group.slice != null
            ? group.slice.getFileId()
            : FSUtils.createNewFileId(FSUtils.createNewFileIdPfx(), 0);
    BaseFile file = new BaseFile(commit, partition, id, task, group.slice == null);
    long updates = 0;
    try (file) {
      if (group.slice != null) {
        updates = copyAndChange(file);
      }
      if (inserts > 0) {
        Cursor rows = group.inserts.read();
        for (Entry entry; (entry = rows.next()) != null; ) {
          file.add(counted(entry));
        }
      }
    }
    HoodieWriteStat stat = file.stat();
    stat.setNumInserts(inserts);
    stat.setNumUpdateWrites(updates);
    stat.setNumDeletes(group.changes.count() - updates);
    if (group.slice != null) {
      stat.setPrevCommit(group.slice.getBaseInstantTime());
    }
    return stat;
  }

  /**
   * Returns how many rows it changed. If the stored rows are in their keys' order, they stay so.
   */
  private long copyAndChange(BaseFile file) throws IOException, InterruptedException {
    Hashes hashes = new Hashes(group.changes.count());
    Cursor changes = group.changes.read();
    for (Entry entry; (entry = changes.next()) != null; ) {
      hashes.add(entry.keyHash());
    }
    Changes pending = new Changes(file);
    long replaced = 0;
    Schema whole = commit.writer.schemaWithMetaColumns();
    try (StoredRows rows = new StoredRows(snapshot, group.slice, whole, whole)) {
      for (byte[] key; (key = rows.nextKey()) != null; ) {
        if (!hashes.has(Entry.hash(key))) {
          rows.copyTo(file, key);
        } else {
          replaced++;
          pending.writeUpTo(key);
        }
      }
    }
    pending.writeUpTo(null);
    Progress.advance(group.storedBytes());
    // Two keys with one hash would show here, and not lose a row.
    if (replaced != group.replaced) {
      throw new Failure(
          Status.IO,
          "the file group %s has %d rows with the batch's keys, not the %d that were found before"
              .formatted(group.slice.getFileId(), replaced, group.replaced));
    }
    return pending.written;
  }

  private final class Changes {
    private final BaseFile file;
    private final Cursor rest = group.changes.read();
    private Entry next = rest.next();
    long written;

    Changes(BaseFile file) {
      this.file = file;
    }

    /** Null stands for the end. */
    void writeUpTo(byte[] key) throws IOException, InterruptedException {
      while (next != null && (key == null || next.compareKey(key) <= 0)) {
        if (!next.has(Entry.DELETES)) {
          file.add(counted(next));
          written++;
        }
        next = rest.next();
      }
    }
  }

  @SuppressWarnings({"rawtypes", "unchecked"}) // As in Hudi's own signatures.
  private List<HoodieWriteStat> writeLog() throws IOException, InterruptedException {
    HoodieAppendHandle log =
        new HoodieAppendHandle(
            commit.writer.config(),
            commit.instant,
            commit.table,
            partition,
            group.slice.getFileId(),
            Commit.taskNumbered(task));
    HoodieRecordLocation place =
        new HoodieRecordLocation(group.slice.getBaseInstantTime(), group.slice.getFileId());
    Decoding decoding = new Decoding(commit.writer.schema());
    List<WriteStatus> statuses;
    try {
      Cursor changes = group.changes.read();
      for (Entry entry; (entry = changes.next()) != null; ) {
        HoodieKey key = new HoodieKey(entry.key(), partition);
        HoodieRecord record =
            entry.has(Entry.DELETES)
                ? new HoodieEmptyRecord<>(key, HoodieRecord.HoodieRecordType.AVRO)
                : new HoodieAvroIndexedRecord(key, decoding.rowOf(counted(entry)));
        record.unseal();
        record.setCurrentLocation(place);
        log.write(record, commit.writer.schema(), commit.writer.config().getProps());
      }
    } finally {
      statuses = log.close();
    }
    List<HoodieWriteStat> stats = new ArrayList<>();
    long written = 0;
    for (WriteStatus status : statuses) {
      stats.add(status.getStat());
      written += status.getStat().getNumWrites() + status.getStat().getNumDeletes();
    }
    // The handle notes a row's failure and goes on.
    if (written != group.changes.count() || statuses.stream().anyMatch(WriteStatus::hasErrors)) {
      Throwable cause =
          statuses.stream()
              .flatMap(each -> each.getErrors().values().stream())
              .findFirst()
              .orElse(null);
      throw new IOException(
          "a log of the file group " + group.slice.getFileId() + " failed", cause);
    }
    return stats;
  }
}
