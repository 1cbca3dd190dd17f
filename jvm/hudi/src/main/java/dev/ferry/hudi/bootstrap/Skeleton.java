package dev.ferry.hudi.bootstrap;

import dev.ferry.hudi.source.SourceFile;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.value.Member;
import dev.ferry.hudi.value.Schemas;
import dev.ferry.hudi.write.Commit;
import dev.ferry.hudi.write.Keys;
import dev.ferry.hudi.write.Progress;
import dev.ferry.hudi.write.Workers;
import dev.ferry.hudi.write.Writer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.BootstrapFileMapping;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.PartitionPathParser;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.io.HoodieBootstrapHandle;
import org.apache.hudi.io.storage.HoodieAvroFileWriter;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.StoragePathInfo;
import org.apache.hudi.table.HoodieTable;

/** A base file with only Hudi's own columns, whose rows match a source file's by position. */
record Skeleton(BootstrapFileMapping mapping, HoodieWriteStat stat) {
  static final String INSTANT = HoodieTimeline.METADATA_BOOTSTRAP_INSTANT_TS;

  private static final int ROWS_A_REPORT = 4096;

  /** A file with no rows needs none. {@code task} is different for each file. */
  static Optional<Skeleton> write(
      Writer writer, HoodieTable<?, ?, ?, ?> table, Path root, Path file, int task)
      throws IOException, InterruptedException {
    Keys keys = new Keys(writer.settings());
    try (SourceFile rows = new SourceFile(root, file, namingColumns(writer))) {
      if (!rows.hasNext()) {
        return Optional.empty();
      }
      GenericRecord first = (GenericRecord) rows.next();
      String partition = keys.partition(first);
      checkPartition(writer, file, partition);
      // Only the file's own columns can differ from row to row.
      boolean mayVary =
          writer.settings().columns(Setting.PARTITION).stream()
              .map(Member::columnOf)
              .anyMatch(rows::stores);
      // A real bloom filter would be most of a skeleton's size and time.
      Handle handle = new Handle(writer.configForLargeFiles(), table, partition, task);
      try {
        handle.add(keys.key(first));
        while (rows.hasNext()) {
          GenericRecord row = (GenericRecord) rows.next();
          if (mayVary && !keys.partition(row).equals(partition)) {
            throw Adoption.refusal(
                file, "it has rows of both " + partition + " and " + keys.partition(row));
          }
          handle.add(keys.key(row));
        }
      } finally {
        handle.close();
      }
      StoragePathInfo source = table.getStorage().getPathInfo(new StoragePath(file.toString()));
      return Optional.of(
          new Skeleton(
              new BootstrapFileMapping(
                  root.toString(),
                  root.relativize(file.getParent()).toString(),
                  partition,
                  FSUtils.fromPathInfo(source),
                  handle.stat().getFileId()),
              handle.stat()));
    }
  }

  private static Schema namingColumns(Writer writer) {
    List<Schema.Field> fields =
        Stream.of(Setting.KEY, Setting.PARTITION)
            .flatMap(each -> writer.settings().columns(each).stream())
            .map(Member::columnOf)
            .distinct()
            .map(writer.schema()::getField)
            .toList();
    return Schemas.withFields(writer.schema(), fields);
  }

  /** Every reader of a bootstrapped file parses its partition's path, and some paths fail. */
  private static void checkPartition(Writer writer, Path file, String partition) {
    Keys.checkPartition(partition);
    try {
      new PartitionPathParser()
          .getPartitionFieldVals(
              writer.table().config().getPartitionFields(), partition, writer.schema());
    } catch (RuntimeException e) {
      throw Adoption.refusal(file, "Hudi's readers cannot parse the partition " + partition);
    }
  }

  @SuppressWarnings({"rawtypes", "unchecked"}) // As in Hudi's own signatures.
  private static final class Handle extends HoodieBootstrapHandle {
    private final GenericData.Record row = new GenericData.Record(METADATA_BOOTSTRAP_RECORD_SCHEMA);
    private final int task;

    Handle(HoodieWriteConfig config, HoodieTable table, String partition, int task) {
      super(
          config,
          INSTANT,
          table,
          partition,
          FSUtils.createNewFileId(FSUtils.createNewFileIdPfx(), 0),
          Commit.taskNumbered(task));
      this.task = task;
      row.put(HoodieRecord.COMMIT_TIME_METADATA_FIELD, new Utf8(INSTANT));
      row.put(HoodieRecord.PARTITION_PATH_METADATA_FIELD, new Utf8(partition));
      row.put(HoodieRecord.FILENAME_METADATA_FIELD, new Utf8(path.getName()));
    }

    void add(String key) throws IOException, InterruptedException {
      row.put(
          HoodieRecord.COMMIT_SEQNO_METADATA_FIELD_ORD,
          HoodieRecord.generateSequenceId(INSTANT, task, recordsWritten));
      row.put(HoodieRecord.RECORD_KEY_META_FIELD_ORD, key);
      ((HoodieAvroFileWriter) fileWriter).writeAvro(key, row);
      insertRecordsWritten = ++recordsWritten;
      if (recordsWritten % ROWS_A_REPORT == 0) {
        Workers.checkStopped();
        Progress.advance(ROWS_A_REPORT);
      }
    }

    HoodieWriteStat stat() {
      return writeStatus.getStat();
    }
  }
}
