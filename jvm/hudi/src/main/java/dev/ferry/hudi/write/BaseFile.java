package dev.ferry.hudi.write;

import dev.ferry.hudi.parquet.EncodedRow;
import dev.ferry.hudi.parquet.FlatFile;
import dev.ferry.hudi.parquet.FlatRows;
import dev.ferry.hudi.parquet.RowWriting;
import dev.ferry.hudi.spill.Bytes;
import dev.ferry.hudi.spill.Entry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.fs.Path;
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
  private final Schema own;
  private final RowWriting support;
  private final Decoding decoding;
  private final String instant;
  private final int task;
  private final Binary[] meta = new Binary[META_COLUMNS];
  private final Binary commitTime;
  private final Utf8 name;

  /** For a table with a nested column. Otherwise it is null, and the next three are not. */
  private ParquetWriter<Object> nested;

  private final EncodedRow encoded;
  private FlatFile flat;
  private Encoding encoding;
  private final Bytes scratch = new Bytes(0);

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
      return new Path(path.toUri());
    }

    HoodieWriteStat end(long rows) {
      recordsWritten = rows;
      List<WriteStatus> statuses = close();
      return statuses.get(0).getStat();
    }
  }

  /** Only a file that {@code isNew} has no stored rows. */
  BaseFile(Commit commit, String partition, String id, int task, boolean isNew) throws IOException {
    handle = new Handle(commit, partition, id, task);
    instant = commit.instant;
    this.task = task;
    name = new Utf8(handle.file().getName());
    meta[COMMIT_TIME] = commitTime = text(instant);
    meta[PARTITION] = text(partition);
    meta[FILE_NAME] = text(name.toString());
    own = commit.writer.schema();
    decoding = new Decoding(own);
    support = RowWriting.of(commit.writer.schemaWithMetaColumns(), commit.writer.config());
    encoded = EncodedRow.ofFlat(support.type(), commit.writer.schema(), meta);
    if (encoded == null) {
      nested = support.open(handle.file());
      return;
    }
    Map<String, Binary> constants = new HashMap<>();
    for (int each :
        isNew ? List.of(PARTITION, FILE_NAME, COMMIT_TIME) : List.of(PARTITION, FILE_NAME)) {
      constants.put(HoodieRecord.HOODIE_META_COLUMNS.get(each), meta[each]);
    }
    flat = new FlatFile(handle.file(), support, constants);
    encoding = new Encoding(commit.writer.schema(), scratch);
  }

  private static Binary text(String text) {
    return Binary.fromConstantByteArray(text.getBytes(StandardCharsets.UTF_8));
  }

  /** Writes a row of this commit. In a table with no key, its sequence number stands for one. */
  void add(Entry entry) throws IOException {
    meta[SEQUENCE] = text(HoodieRecord.generateSequenceId(instant, task, added++));
    byte[] key = entry.keyBytes();
    meta[KEY] = key.length == 0 ? meta[SEQUENCE] : Binary.fromConstantByteArray(key);
    meta[COMMIT_TIME] = commitTime;
    count(meta[KEY].getBytesUnsafe());
    if (flat != null) {
      flat.write(encoded.at(entry.array, entry.rowStart()));
    } else {
      nested.write(recordOf(entry));
    }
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
    count(key);
    if (nested != null) {
      stored.put(FILE_NAME, name);
      nested.write(stored);
      return;
    }
    for (int each : List.of(COMMIT_TIME, SEQUENCE, KEY)) {
      meta[each] = text(stored.get(each).toString());
    }
    GenericData.Record values = new GenericData.Record(own);
    own.getFields().forEach(each -> values.put(each.pos(), stored.get(META_COLUMNS + each.pos())));
    scratch.length = 0;
    encoding.append(values);
    flat.write(encoded.at(scratch.array, 0));
  }

  /** The same for the row in hand of a file with the same columns. */
  void copy(byte[] key, FlatRows stored) throws IOException {
    if (flat == null) {
      copy(key, stored.record());
    } else {
      count(key);
      flat.write(stored);
    }
  }

  private void count(byte[] key) {
    support.addKey(key);
    written++;
  }

  /** Once it is closed. */
  HoodieWriteStat stat() {
    return stat;
  }

  @Override
  public void close() throws IOException {
    if (flat != null) {
      flat.close();
    } else {
      nested.close();
    }
    stat = handle.end(written);
  }
}
