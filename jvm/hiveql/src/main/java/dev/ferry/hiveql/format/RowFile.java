package dev.ferry.hiveql.format;

import dev.ferry.hiveql.warehouse.Change;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator.RecordWriter;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.hive.ql.io.HivePassThroughOutputFormat;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.Serializer;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputFormat;
import org.apache.hadoop.mapred.Reporter;

/** A file that a SerDe and an OutputFormat write. */
final class RowFile {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final double SHARE_OF_HEAP = 0.125;
  private static final long LEAST_BLOCK = 1 << 20;
  private static final long USUAL_BLOCK = 128 << 20;

  private final Serializer serializer;
  private final RecordWriter writer;
  private final boolean hasLines;
  private final Path path;
  private boolean hasBrokenLine;

  /** The name may gain a codec's extension. */
  RowFile(Layout layout, Path file, int openAtOnce) throws IOException, SerDeException {
    String name = layout.storage.outputFormat();
    hasLines = name.endsWith("TextOutputFormat") && name.startsWith("org.apache.hadoop.");
    boolean compresses = Boolean.parseBoolean(layout.setting("hive.exec.compress.output"));
    if (hasLines && !compresses && layout.isDelimited()) {
      serializer = (Serializer) layout.newDelimitedSerDe();
      path = file;
      writer = lines(new BufferedOutputStream(Files.newOutputStream(file), BUFFER_BYTES));
      return;
    }
    JobConf job = layout.newJob();
    // Left alone they take up to all of the heap, and they count only part of what they hold.
    long room = (long) (Runtime.getRuntime().maxMemory() * SHARE_OF_HEAP) / openAtOnce;
    job.setIfUnset(
        "parquet.block.size", Long.toString(Math.max(LEAST_BLOCK, Math.min(USUAL_BLOCK, room))));
    job.setIfUnset("orc.memory.pool", Double.toString(SHARE_OF_HEAP));
    Properties properties = layout.properties();
    if (!(layout.newSerDe(job, properties) instanceof Serializer made)) {
      throw new SerDeException(layout.storage.serde() + " only reads");
    }
    serializer = made;
    HiveOutputFormat<?, ?> format =
        formatOf(layout, hasLines ? FileFormat.TEXTFILE.output : name, job);
    path = Path.of(file + (compresses ? Utilities.getFileExtension(job, true, format) : ""));
    writer =
        format.getHiveRecordWriter(
            job,
            LocalFiles.pathOf(path),
            made.getSerializedClass(),
            compresses,
            properties,
            Reporter.NULL);
  }

  private static HiveOutputFormat<?, ?> formatOf(Layout layout, String name, JobConf job) {
    Object format =
        layout.instantiate(
            name.equals("org.apache.hadoop.mapred.SequenceFileOutputFormat")
                ? FileFormat.SEQUENCEFILE.output
                : name,
            job);
    return format instanceof HiveOutputFormat<?, ?> own
        ? own
        : new HivePassThroughOutputFormat<>((OutputFormat<?, ?>) format);
  }

  /** What Hive's text format writes, without the start-up of Hadoop's file system. */
  private static RecordWriter lines(OutputStream out) {
    return new RecordWriter() {
      @Override
      public void write(Writable record) throws IOException {
        BinaryComparable line = (BinaryComparable) record;
        out.write(line.getBytes(), 0, line.getLength());
        out.write('\n');
      }

      @Override
      public void close(boolean abort) throws IOException {
        out.close();
      }
    };
  }

  void write(Object row, ObjectInspector inspector) throws IOException, SerDeException {
    Writable record = serializer.serialize(row, inspector);
    if (record == null) {
      return;
    }
    if (hasLines && record instanceof BinaryComparable line) {
      hasBrokenLine |= Bytes.lineEnd(line.getBytes(), 0, line.getLength()) < line.getLength();
    }
    writer.write(record);
  }

  /** Whether a value held a line's end, so that its row will be read as several. */
  boolean hasBrokenLine() {
    return hasBrokenLine;
  }

  Path finish() throws IOException {
    writer.close(false);
    Change.force(path);
    return path;
  }

  void abandon() {
    try {
      writer.close(true);
    } catch (IOException | RuntimeException ignored) {
      // The failure that led here is the one to report, and the file is deleted.
    }
  }
}
