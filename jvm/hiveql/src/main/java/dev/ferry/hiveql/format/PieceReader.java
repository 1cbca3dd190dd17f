package dev.ferry.hiveql.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferry.hiveql.warehouse.Field;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.ColumnProjectionUtils;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;

/** One thread's rows of a scan, a piece after another. */
final class PieceReader implements Closeable {
  private final Scan scan;
  private final int[] wanted;
  private final Object[] row;
  private Piece piece;
  private JobConf job;
  private Decoder decoder;
  private Records records;
  private long bytesRead;

  PieceReader(Scan scan, int[] wanted) {
    this.scan = scan;
    this.wanted = wanted;
    row = new Object[wanted.length];
  }

  void open(Piece next) throws IOException, SerDeException {
    close();
    if (piece == null || piece.part().layout() != next.part().layout()) {
      prepare(next.part().layout());
    }
    piece = next;
    for (int place = 0; place < wanted.length; place++) {
      int level = wanted[place] - scan.stored();
      row[place] = level < 0 ? null : next.part().values().get(level);
    }
    records = next.open(() -> job(next.part().layout()));
  }

  private JobConf job(Layout layout) {
    if (job != null) {
      return job;
    }
    job = layout.newJob();
    List<Field> own = layout.storage.columns();
    List<Integer> read =
        IntStream.of(wanted)
            .filter(column -> column < Math.min(own.size(), scan.stored()))
            .sorted()
            .boxed()
            .toList();
    // With no column at all, some readers give every one and others no row.
    List<Integer> asked = read.isEmpty() ? List.of(0) : read;
    ColumnProjectionUtils.appendReadColumns(job, asked);
    job.set(
        ColumnProjectionUtils.READ_COLUMN_NAMES_CONF_STR,
        String.join(",", asked.stream().map(column -> own.get(column).name()).toList()));
    return job;
  }

  private void prepare(Layout layout) throws SerDeException {
    job = null;
    Deserializer serde =
        layout.isDelimited()
            ? layout.newDelimitedSerDe()
            : layout.newSerDe(job(layout), layout.properties());
    List<TypeInfo> types = scan.types().subList(0, scan.stored());
    decoder = DelimitedDecoder.of(serde, layout, types, wanted, fault -> warn("cell", fault));
    if (decoder == null) {
      decoder = new SerDeDecoder(serde, types, wanted);
    }
  }

  /** About how much the rows so far held. */
  long bytesRead() {
    return bytesRead;
  }

  /** Null at the end of the piece. */
  Object[] next() throws IOException, SerDeException {
    Writable record = records == null ? null : records.next();
    if (record == null) {
      close();
      return null;
    }
    decoder.decode(record, row);
    if (record instanceof Text line && Bytes.isAscii(line.getBytes(), line.getLength())) {
      bytesRead += line.getLength();
    } else {
      for (Object value : row) {
        inspect(value);
      }
    }
    return row;
  }

  /**
   * Counts a carrier's bytes, and mends its text as Hive does in printing: DuckDB takes no other.
   */
  private void inspect(Object value) {
    if (value instanceof BinaryComparable bytes) {
      int length = bytes.getLength();
      bytesRead += length;
      if (value instanceof Text text && !Bytes.isAscii(text.getBytes(), length)) {
        mend(text);
      }
    } else if (value instanceof List<?> parts) {
      bytesRead += (long) Long.BYTES * parts.size();
      parts.forEach(this::inspect);
    }
  }

  private void mend(Text text) {
    String decoded = new String(text.getBytes(), 0, text.getLength(), UTF_8);
    if (decoded.indexOf('\uFFFD') < 0) {
      return;
    }
    byte[] mended = decoded.getBytes(UTF_8);
    if (!Arrays.equals(mended, 0, mended.length, text.getBytes(), 0, text.getLength())) {
      text.set(mended, 0, mended.length);
      warn(
          "encoding",
          "has bytes that are not UTF-8, which are read as U+FFFD. Name its encoding in the SerDe"
              + " property serialization.encoding");
    }
  }

  /** Once in a scan for each kind. */
  private void warn(String kind, String fault) {
    if (scan.warned().add(kind)) {
      System.err.println("ferry: warning: " + piece.file() + " " + fault);
    }
  }

  @Override
  public void close() throws IOException {
    Records open = records;
    records = null;
    if (open != null) {
      open.close();
    }
  }
}
