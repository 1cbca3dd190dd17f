package dev.ferry.hudi.write;

import dev.ferry.hudi.parquet.EncodedRow;
import dev.ferry.hudi.parquet.FlatRows;
import dev.ferry.hudi.parquet.RowWriting;
import dev.ferry.hudi.spill.Entry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.io.BaseCreateHandle;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.api.Binary;

/** A base file that is being written. Hudi's handle names it, marks it and describes it. */
final class BaseFile implements AutoCloseable {
  private static final int COMMIT_TIME = HoodieRecord.COMMIT_TIME_METADATA_FIELD_ORD;
  private static final int SEQUENCE = HoodieRecord.COMMIT_SEQNO_METADATA_FIELD_ORD;
  private static final int KEY = HoodieRecord.RECORD_KEY_META_FIELD_ORD;
  private static final int PARTITION = HoodieRecord.PARTITION_PATH_META_FIELD_ORD;
  private static final int FILE_NAME = HoodieRecord.FILENAME_META_FIELD_ORD;
  private static final int META_COLUMNS = HoodieRecord.HOODIE_META_COLUMNS.size();

  private final Handle handle;
  private final RowWriting support;
  private final ParquetWriter<Object> parquet;
  private final Decoding decoding;
  private final String instant;
  private final int task;
  private final Binary[] meta = new Binary[META_COLUMNS];
  private final Utf8 name;

  /** Null unless the table is flat. */
  private final EncodedRow encoded;

  private long added;
  private long written;
  private HoodieWriteStat stat;

  @SuppressWarnings({"rawtypes", "unchecked"}) // As in Hudi's own signatures.
  private static final class Handle extends BaseCreateHandle {
    Handle(Commit commit, String partition, String id, int task) {
      super(
          commit.writer.config(),
          commit.instant,
          commit.table,
          partition,
          id,
          Option.empty(),
          Commit.taskNumbered(task),
          false);
      createPartitionMetadataAndMarkerFile();
    }

    Path file() {
      return Path.of(path.toUri().getPath());
    }

    HoodieWriteStat end(long rows) {
      recordsWritten = rows;
      List<WriteStatus> statuses = close();
      return statuses.get(0).getStat();
    }
  }

  BaseFile(Commit commit, String partition, String id, int task) throws IOException {
    handle = new Handle(commit, partition, id, task);
    instant = commit.instant;
    this.task = task;
    name = new Utf8(handle.file().getFileName().toString());
    meta[COMMIT_TIME] = text(instant);
    meta[PARTITION] = text(partition);
    meta[FILE_NAME] = text(name.toString());
    decoding = new Decoding(commit.writer.schema());
    support = RowWriting.of(commit.writer.schemaWithMetaColumns(), commit.writer.config());
    encoded = EncodedRow.ofFlat(support.type(), commit.writer.schema(), meta);
    parquet = support.open(handle.file());
  }

  private static Binary text(String text) {
    return Binary.fromConstantByteArray(text.getBytes(StandardCharsets.UTF_8));
  }

  /** Writes a row of this commit. In a table with no key, its sequence number stands for one. */
  void add(Entry entry) throws IOException {
    meta[SEQUENCE] = text(HoodieRecord.generateSequenceId(instant, task, added++));
    byte[] key = entry.keyBytes();
    meta[KEY] = key.length == 0 ? meta[SEQUENCE] : Binary.fromConstantByteArray(key);
    write(
        meta[KEY].getBytesUnsafe(),
        encoded != null ? encoded.at(entry.array, entry.rowStart()) : recordOf(entry));
  }

  private IndexedRecord recordOf(Entry entry) throws IOException {
    IndexedRecord values = decoding.rowOf(entry);
    GenericData.Record row = new GenericData.Record(support.schema());
    for (int i = 0; i < row.getSchema().getFields().size(); i++) {
      row.put(
          i, i < META_COLUMNS ? new Utf8(meta[i].getBytesUnsafe()) : values.get(i - META_COLUMNS));
    }
    return row;
  }

  /** Writes a stored row, which keeps its commit. */
  void copy(byte[] key, IndexedRecord stored) throws IOException {
    stored.put(FILE_NAME, name);
    write(key, stored);
  }

  /** The same for the row in hand of a file with the same columns. */
  void copy(byte[] key, FlatRows stored) throws IOException {
    write(key, stored.replacing(FILE_NAME, meta[FILE_NAME]));
  }

  private void write(byte[] key, Object row) throws IOException {
    support.addKey(key);
    parquet.write(row);
    written++;
  }

  /** Once it is closed. */
  HoodieWriteStat stat() {
    return stat;
  }

  @Override
  public void close() throws IOException {
    parquet.close();
    stat = handle.end(written);
  }
}
