package dev.ferry.hudi.read;

import dev.ferry.hudi.parquet.FlatRows;
import dev.ferry.hudi.value.Schemas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.common.config.HoodieMemoryConfig;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.PartitionPathParser;
import org.apache.hudi.common.table.read.BufferedRecord;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;

/** The rows of one file slice, with its logs merged in by Hudi's reader. */
public final class SliceRows implements AutoCloseable {
  private final Snapshot snapshot;

  /** If this is not null, it stands for the next two. */
  private final FlatRows flat;

  private HoodieFileGroupReader<IndexedRecord> reader;
  private ClosableIterator<IndexedRecord> rows;
  private final int commitPosition;

  /** By position, for a table whose files lack the partition's columns. */
  private final Map<Integer, Object> fromPath = new HashMap<>();

  /** {@code wanted} is from {@link #projection}, and {@code whole} what that was made of. */
  public SliceRows(Snapshot snapshot, FileSlice slice, Schema whole, Schema wanted)
      throws IOException {
    this.snapshot = snapshot;
    commitPosition =
        snapshot.commits == null
            ? -1
            : wanted.getField(HoodieRecord.COMMIT_TIME_METADATA_FIELD).pos();
    if (snapshot.table.config().shouldDropPartitionColumns()) {
      List<String> names = snapshot.table.partitionColumns();
      Object[] values =
          new PartitionPathParser()
              .getPartitionFieldVals(
                  snapshot.table.config().getPartitionFields(), slice.getPartitionPath(), whole);
      for (int i = 0; i < names.size(); i++) {
        if (wanted.getField(names.get(i)) != null) {
          fromPath.put(wanted.getField(names.get(i)).pos(), values[i]);
        }
      }
    }
    flat = snapshot.internalSchema.isPresent() ? null : FlatRows.open(slice, wanted);
    if (flat == null) {
      merge(slice, whole, wanted);
    }
  }

  private void merge(FileSlice slice, Schema whole, Schema wanted) throws IOException {
    reader = builder(snapshot, slice, whole, wanted).build();
    rows = reader.getClosableIterator();
    // Hudi passes over such a block. Before version 8 it may be all that a failed write left.
    if (reader.getStats().getTotalCorruptLogBlock() > 0 && snapshot.table.hasCompletionTimes()) {
      reader.close();
      throw new IOException(
          "a log of the file group %s in '%s' is damaged"
              .formatted(slice.getFileId(), slice.getPartitionPath()));
    }
  }

  /** The columns of {@code whole} that are named, and any that reading them needs. */
  public static Schema projection(Snapshot snapshot, Schema whole, Collection<String> names) {
    List<String> needed = new ArrayList<>(names);
    if (snapshot.commits != null) {
      needed.add(HoodieRecord.COMMIT_TIME_METADATA_FIELD);
    }
    // Hudi fills in a bootstrapped file's partition only while it joins that to its skeleton.
    if (snapshot.table.config().getBootstrapBasePath().isPresent()) {
      needed.add(HoodieRecord.RECORD_KEY_METADATA_FIELD);
    }
    return Schemas.withFields(
        whole, whole.getFields().stream().filter(each -> needed.contains(each.name())).toList());
  }

  private static HoodieFileGroupReader.Builder<IndexedRecord> builder(
      Snapshot snapshot, FileSlice slice, Schema whole, Schema wanted) {
    HoodieTableMetaClient meta = snapshot.table.meta();
    TypedProperties properties = TypedProperties.copy(meta.getTableConfig().getProps());
    properties.putAll(spilling(Runtime.getRuntime().availableProcessors()));
    return HoodieFileGroupReader.<IndexedRecord>newBuilder()
        .withReaderContext(
            new HoodieAvroReaderContext(
                meta.getStorageConf(), meta.getTableConfig(), Option.empty(), Option.empty()))
        .withHoodieTableMetaClient(meta)
        .withLatestCommitTime(snapshot.instant)
        .withFileSlice(slice)
        .withDataSchema(whole)
        .withRequestedSchema(wanted)
        .withInternalSchema(snapshot.internalSchema)
        .withProps(properties);
  }

  /** The settings by which so many readers keep their logs' rows within the heap. */
  public static Map<String, String> spilling(int readers) {
    String share = String.valueOf(Runtime.getRuntime().maxMemory() / 8 / readers);
    return Map.of(
        HoodieMemoryConfig.MAX_MEMORY_FOR_MERGE.key(), share,
        HoodieMemoryConfig.MAX_MEMORY_FOR_COMPACTION.key(), share,
        HoodieMemoryConfig.SPILLABLE_MAP_BASE_PATH.key(), System.getProperty("java.io.tmpdir"));
  }

  /** Gives each key whose last word in the slice's logs is a delete. */
  public static void deletedKeys(
      Snapshot snapshot, FileSlice slice, Schema whole, Schema wanted, Consumer<String> keys)
      throws IOException {
    try (HoodieFileGroupReader<IndexedRecord> logs =
            builder(snapshot, slice, whole, wanted).withBaseFileOption(Option.empty()).build();
        ClosableIterator<BufferedRecord<IndexedRecord>> records = logs.getLogRecordsOnly()) {
      while (records.hasNext()) {
        BufferedRecord<IndexedRecord> record = records.next();
        if (record.isDelete()) {
          keys.accept(record.getRecordKey());
        }
      }
    }
  }

  /** A quicker way to the same rows, for a snapshot of all commits. It may be null. */
  public FlatRows flat() {
    return flat;
  }

  /** Null at the end. */
  public IndexedRecord next() throws IOException {
    while (flat != null ? flat.next() : rows.hasNext()) {
      IndexedRecord row = flat != null ? flat.record() : rows.next();
      if (commitPosition < 0 || snapshot.commits.test(row.get(commitPosition).toString())) {
        fromPath.forEach(row::put);
        return row;
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    if (flat != null) {
      flat.close();
    } else {
      reader.close();
    }
  }
}
