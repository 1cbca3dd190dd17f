package dev.ferry.hudi.write;

import dev.ferry.hudi.parquet.FlatRows;
import dev.ferry.hudi.parquet.RowWriting;
import dev.ferry.hudi.read.SliceRows;
import dev.ferry.hudi.read.Snapshot;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieRecord;

/** A cursor over a slice's rows for a writer. Only a plain base file goes round Hudi's reader. */
final class StoredRows implements AutoCloseable {
  private final Schema wanted;
  private final int keyPosition;

  /** One of these two is null. */
  private final FlatRows flat;

  private final SliceRows merged;
  private IndexedRecord row;

  StoredRows(Snapshot snapshot, FileSlice slice, Schema whole, Schema wanted) throws IOException {
    this.wanted = wanted;
    keyPosition = wanted.getField(HoodieRecord.RECORD_KEY_METADATA_FIELD).pos();
    HoodieBaseFile base = slice.hasLogFiles() ? null : slice.getBaseFile().get();
    flat =
        base == null || base.getBootstrapBaseFile().isPresent()
            ? null
            : FlatRows.open(
                Path.of(base.getStoragePath().toUri().getPath()), RowWriting.typeOf(wanted));
    merged = flat != null ? null : new SliceRows(snapshot, slice, whole, wanted);
  }

  /** Moves to the next row, and gives its key in a new array. Null at the end. */
  byte[] nextKey() throws IOException, InterruptedException {
    Workers.checkStopped();
    if (flat != null) {
      return flat.next() ? flat.binary(keyPosition).getBytes() : null;
    }
    row = merged.next();
    return row == null ? null : row.get(keyPosition).toString().getBytes(StandardCharsets.UTF_8);
  }

  IndexedRecord record() {
    return flat != null ? flat.record(wanted) : row;
  }

  void copyTo(BaseFile file, byte[] key) throws IOException {
    if (flat != null) {
      file.copy(key, flat);
    } else {
      file.copy(key, row);
    }
  }

  @Override
  public void close() throws IOException {
    if (flat != null) {
      flat.close();
    } else {
      merged.close();
    }
  }
}
