package dev.ferry.hiveql.format;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * Writes rows into new files. Each partition's rows must come together, so that only its files are
 * open: one for each bucket.
 */
final class Sink {
  private final Table table;
  private final List<String> fixed;
  private final Function<List<String>, Layout> layouts;
  private final Path staging;
  private final int mostPartitions;

  private final List<UnaryOperator<Object>> unpackers = new ArrayList<>();
  private final ObjectInspector inspector;
  private final Object[] row;
  private final List<Object> rowAsList;
  private final String[] dynamic;
  private final int[] bucketColumns;
  private final ObjectInspector[] bucketInspectors;

  private final RowFile[] open;
  private final Map<List<String>, List<Path>> written = new LinkedHashMap<>();
  private List<String> partition;
  private boolean hasWarned;

  /** {@code fixed} are the values of the first partition columns. The rows end with the others. */
  Sink(
      Table table,
      List<TypeInfo> types,
      List<String> fixed,
      Function<List<String>, Layout> layouts,
      Path staging,
      int mostPartitions) {
    this.table = table;
    this.fixed = fixed;
    this.layouts = layouts;
    this.staging = staging;
    this.mostPartitions = mostPartitions;
    List<Field> stored = table.storage.columns();
    List<ObjectInspector> inspectors =
        stored.stream().map(field -> Carriers.writable(field.typeInfo())).toList();
    inspector =
        ObjectInspectorFactory.getStandardStructObjectInspector(Field.names(stored), inspectors);
    types.forEach(type -> unpackers.add(Carriers.unpacker(type)));
    row = new Object[stored.size()];
    rowAsList = Arrays.asList(row);
    dynamic = new String[unpackers.size() - row.length];
    bucketColumns =
        table.buckets.columns().stream().mapToInt(Field.names(stored)::indexOf).toArray();
    bucketInspectors =
        Arrays.stream(bucketColumns).mapToObj(inspectors::get).toArray(ObjectInspector[]::new);
    open = new RowFile[Math.max(1, table.buckets.count())];
  }

  /** The row's carriers are the arguments from {@code first} on. */
  void write(Object[] arguments, int first) {
    for (int i = 0; i < row.length; i++) {
      row[i] = unpackers.get(i).apply(arguments[first + i]);
    }
    boolean isSame = partition != null;
    for (int i = 0; i < dynamic.length; i++) {
      int at = row.length + i;
      String value = PartitionValues.text(unpackers.get(at).apply(arguments[first + at]));
      isSame &= value.equals(dynamic[i]);
      dynamic[i] = value;
    }
    try {
      if (!isSame) {
        begin();
      }
      fileOf(open.length == 1 ? 0 : bucket()).write(rowAsList, inspector);
    } catch (IOException | SerDeException | RuntimeException e) {
      throw failure(e);
    }
  }

  private Refusal failure(Exception cause) {
    return Failures.of("cannot write to " + table.location, cause);
  }

  @SuppressWarnings("deprecation") // Older tables keep the older hash.
  private int bucket() {
    Object[] key = Arrays.stream(bucketColumns).mapToObj(column -> row[column]).toArray();
    boolean isMurmur = "2".equals(table.properties.get("bucketing_version"));
    if (Line.CURRENT == Line.V2_3 && isMurmur) {
      throw new Refusal(table.name + " has the buckets of Hive 3, which Hive 2.3 cannot write");
    }
    return isMurmur || Line.CURRENT == Line.V2_3
        ? ObjectInspectorUtils.getBucketNumber(key, bucketInspectors, open.length)
        : ObjectInspectorUtils.getBucketNumberOld(key, bucketInspectors, open.length);
  }

  private void begin() throws IOException, SerDeException {
    finishPartition();
    partition = new ArrayList<>(fixed);
    partition.addAll(Arrays.asList(dynamic));
    written.putIfAbsent(partition, new ArrayList<>());
    if (written.size() > mostPartitions) {
      throw new Refusal(
          "this writes more than %d partitions. SET hive.exec.max.dynamic.partitions to allow it"
              .formatted(mostPartitions));
    }
  }

  private RowFile fileOf(int bucket) throws IOException, SerDeException {
    if (open[bucket] == null) {
      Path file = Files.createTempDirectory(staging, "").resolve(TableWriter.fileName(bucket));
      open[bucket] = new RowFile(layouts.apply(partition), file, open.length);
    }
    return open[bucket];
  }

  // Hive tells a bucket by its file's place in the folder, so an empty one has a file too.
  private void finishPartition() throws IOException, SerDeException {
    for (int bucket = 0; partition != null && bucket < open.length; bucket++) {
      RowFile file = fileOf(bucket);
      open[bucket] = null;
      written.get(partition).add(file.finish());
      if (file.hasBrokenLine() && !hasWarned) {
        hasWarned = true;
        System.err.println(
            "ferry: warning: a value has a line break, so as in Hive its row will be read back as"
                + " several. ORC and Parquet keep such values");
      }
    }
  }

  /** The files of each partition. */
  Map<List<String>, List<Path>> finish() {
    try {
      if (partition == null && dynamic.length == 0) {
        begin();
      }
      finishPartition();
    } catch (IOException | SerDeException | RuntimeException e) {
      throw failure(e);
    }
    return written;
  }

  /** Closes what a failure left open. */
  void abandon() {
    for (RowFile file : open) {
      if (file != null) {
        file.abandon();
      }
    }
  }
}
