package dev.ferry.hudi.write;

import dev.ferry.hudi.parquet.FlatRows;
import dev.ferry.hudi.read.SliceRows;
import dev.ferry.hudi.read.Snapshot;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieRecord;

/** A cursor over a slice's rows for a writer. It makes no record that is not asked for. */
final class StoredRows implements AutoCloseable {
  private final int keyPosition;

  private final SliceRows rows;
  private final FlatRows flat;
  private IndexedRecord row;

  StoredRows(Snapshot snapshot, FileSlice slice, Schema whole, Schema wanted) throws IOException {
    keyPosition = wanted.getField(HoodieRecord.RECORD_KEY_METADATA_FIELD).pos();
    rows = new SliceRows(snapshot, slice, whole, wanted);
    flat = rows.flat();
  }

  /** Moves to the next row, and gives its key in a new array. Null at the end. */
  byte[] nextKey() throws IOException, InterruptedException {
    Workers.checkStopped();
    if (flat != null) {
      return flat.next() ? flat.binary(keyPosition).getBytes() : null;
    }
    row = rows.next();
    return row == null ? null : row.get(keyPosition).toString().getBytes(StandardCharsets.UTF_8);
  }

  IndexedRecord record() {
    return flat != null ? flat.record() : row;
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
    rows.close();
  }
}
