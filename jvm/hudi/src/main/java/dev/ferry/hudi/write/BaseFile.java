package dev.ferry.hudi.write;

import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.io.HoodieCreateHandle;
import org.apache.hudi.io.storage.HoodieAvroFileWriter;

/** A base file that is being written, through Hudi's handle for a new one. */
final class BaseFile implements AutoCloseable {
  /** Past this size a file has more keys than Hudi's bloom filter can tell apart. */
  private static final long MOST_BYTES_FOR_A_FILTER = 24 << 20;

  private static final int META_COLUMNS = HoodieRecord.HOODIE_META_COLUMNS.size();

  private final Handle handle;
  private final String instant;
  private final int task;
  private final Utf8 name;
  private final GenericData.Record row;
  private long rows;

  @SuppressWarnings({"rawtypes", "unchecked"}) // As in Hudi's own signatures.
  private static final class Handle extends HoodieCreateHandle {
    Handle(Commit commit, String partition, String id, int task, boolean isLarge) {
      super(
          isLarge ? commit.writer.configForLargeFiles() : commit.writer.config(),
          commit.instant,
          commit.table,
          partition,
          id,
          Commit.taskNumbered(task));
    }

    void write(String key, IndexedRecord row) throws IOException {
      ((HoodieAvroFileWriter) fileWriter).writeAvro(key, row);
      recordsWritten++;
    }

    String fileName() {
      return path.getName();
    }

    HoodieWriteStat stat() {
      return writeStatus.getStat();
    }
  }

  BaseFile(Commit commit, String partition, String id, int task, long expectedBytes) {
    handle = new Handle(commit, partition, id, task, expectedBytes > MOST_BYTES_FOR_A_FILTER);
    instant = commit.instant;
    this.task = task;
    name = new Utf8(handle.fileName());
    Schema schema = commit.writer.schemaWithMetaColumns();
    row = new GenericData.Record(schema);
    row.put(HoodieRecord.COMMIT_TIME_METADATA_FIELD, new Utf8(instant));
    row.put(HoodieRecord.PARTITION_PATH_METADATA_FIELD, new Utf8(partition));
    row.put(HoodieRecord.FILENAME_METADATA_FIELD, name);
  }

  /** Writes a row of this commit. In a table with no key, its sequence number stands for one. */
  void add(String key, IndexedRecord values) throws IOException {
    String number = HoodieRecord.generateSequenceId(instant, task, rows++);
    String given = key.isEmpty() ? number : key;
    row.put(HoodieRecord.COMMIT_SEQNO_METADATA_FIELD_ORD, number);
    row.put(HoodieRecord.RECORD_KEY_META_FIELD_ORD, given);
    for (int i = values.getSchema().getFields().size() - 1; i >= 0; i--) {
      row.put(META_COLUMNS + i, values.get(i));
    }
    handle.write(given, row);
  }

  /** Writes a stored row, which keeps its commit. */
  void copy(String key, IndexedRecord stored) throws IOException {
    stored.put(HoodieRecord.FILENAME_META_FIELD_ORD, name);
    handle.write(key, stored);
  }

  /** Once it is closed. */
  HoodieWriteStat stat() {
    return handle.stat();
  }

  @Override
  public void close() {
    handle.close();
  }
}
