package dev.ferry.hiveql.warehouse;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.hive.common.FileUtils;

/** A table or view. Each look-up gives a new object, which a statement may alter and put back. */
public final class Table {
  public TableName name;
  public boolean temporary;
  public String owner = System.getProperty("user.name");
  public long created = Instant.now().getEpochSecond();

  /** Null for a view. */
  public Path location;

  public Storage storage;
  public Buckets buckets = Buckets.NONE;
  public List<Field> partitionColumns = List.of();

  /** The names of the columns that are NOT NULL. */
  public final List<String> required = new ArrayList<>();

  public final Map<String, String> properties = new TreeMap<>();

  /** By name, such as {@code day=2024-01-05/hour=9}. */
  public final SortedMap<String, Partition> partitions = new TreeMap<>();

  /** Null for a table. */
  public View view;

  /** A query, the database that its names are in, and the names that its columns had at first. */
  public record View(String query, String database, List<String> selected) {}

  public boolean isExternal() {
    return "TRUE".equalsIgnoreCase(properties.get("EXTERNAL"));
  }

  /** With the one that Hive adds to every table. */
  public SortedMap<String, String> shownProperties() {
    SortedMap<String, String> shown = new TreeMap<>(properties);
    shown.putIfAbsent("transient_lastDdlTime", Long.toString(created));
    return shown;
  }

  public boolean isPartitioned() {
    return !partitionColumns.isEmpty();
  }

  /** The columns in the files, and then those of the partitions. */
  public List<Field> allColumns() {
    return givenColumns(0);
  }

  /** Those that an INSERT's query gives, if it names values for so many partition columns. */
  public List<Field> givenColumns(int fixed) {
    List<Field> given = new ArrayList<>(storage.columns());
    given.addAll(partitionColumns.subList(fixed, partitionColumns.size()));
    return given;
  }

  public String partitionName(List<String> values) {
    return FileUtils.makePartName(Field.names(partitionColumns), values);
  }

  /** A partition in its usual place, which is not yet added. */
  public Partition newPartition(List<String> values) {
    return new Partition(
        List.copyOf(values),
        location.resolve(partitionName(values)),
        storage,
        Instant.now().getEpochSecond());
  }

  public void put(Partition partition) {
    partitions.put(partitionName(partition.values()), partition);
  }

  Table copy() {
    Table copy = new Table();
    copy.name = name;
    copy.temporary = temporary;
    copy.owner = owner;
    copy.created = created;
    copy.location = location;
    copy.storage = storage;
    copy.buckets = buckets;
    copy.partitionColumns = partitionColumns;
    copy.required.addAll(required);
    copy.properties.putAll(properties);
    copy.partitions.putAll(partitions);
    copy.view = view;
    return copy;
  }
}
