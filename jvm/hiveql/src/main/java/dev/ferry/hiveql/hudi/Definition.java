package dev.ferry.hiveql.hudi;

import dev.ferry.hiveql.format.FileFormat;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** What the warehouse says of a Hudi table, and how that is made to agree with the table itself. */
record Definition(Table table) {
  static final String FORMATS = "org.apache.hudi.hadoop.";
  static final String REAL_TIME_INPUT = FORMATS + "realtime.HoodieParquetRealtimeInputFormat";
  static final String OUTPUT = FileFormat.PARQUET.storage().outputFormat();
  static final String PROVIDER = "spark.sql.sources.provider";
  static final String PARTITION = "hoodie.datasource.write.partitionpath.field";
  static final String OPERATION = "hoodie.datasource.write.operation";

  private static final Pattern SETTING =
      Pattern.compile(
          "(?i)primaryKey|preCombineField|orderingFields|type|payloadClass|recordMergeMode"
              + "|fields\\..*|hoodie\\.(?!query\\.|datasource\\.(hive|meta)[._]sync).*");
  private static final Pattern KEY = Pattern.compile("(?i)primaryKey|hoodie.*recordkey.fields?");

  /** One of the Hudi table's, as hudi_hive_columns gives it. */
  record Stored(String name, String type, int level, boolean zoned) {
    String hiveName() {
      return name.toLowerCase(Locale.ROOT);
    }

    boolean isHidden() {
      return name.matches("_hoodie_(?!is_deleted).*|_ferry_state_.*");
    }
  }

  /** As in Hive, the plain InputFormat leaves out the logs of a merge-on-read table. */
  boolean isReadOptimized() {
    return !table.storage.inputFormat().equals(REAL_TIME_INPUT);
  }

  /** The table's properties that are Hudi's settings. */
  Map<String, String> settings() {
    Map<String, String> settings = new LinkedHashMap<>(table.properties);
    settings.keySet().removeIf(name -> !SETTING.matcher(name).matches());
    return settings;
  }

  /** With those that Spark's CREATE TABLE implies. */
  Map<String, String> settingsOfNewTable() {
    Map<String, String> settings = settings();
    settings.putIfAbsent("hoodie.table.name", table.name.table());
    settings.putIfAbsent("hoodie.database.name", table.name.database());
    settings.putIfAbsent("hoodie.datasource.write.hive_style_partitioning", "true");
    settings.putIfAbsent("hoodie.datasource.write.partitionpath.urlencode", "true");
    if (table.isPartitioned()) {
      settings.put(PARTITION, String.join(",", Field.names(table.partitionColumns)));
    }
    if (settings.keySet().stream().noneMatch(KEY.asMatchPredicate())) {
      settings.putIfAbsent(OPERATION, "insert");
    }
    return settings;
  }

  /** Moves the columns that are named as partitions to the end, as Spark does. */
  void takePartitionNames() {
    String names = table.properties.remove(PARTITION);
    if (names == null || table.isPartitioned() || table.storage.columns().isEmpty()) {
      return;
    }
    List<Field> rest = new ArrayList<>(table.storage.columns());
    List<Field> levels = new ArrayList<>();
    for (String name : names.toLowerCase(Locale.ROOT).strip().split("\\s*,\\s*", -1)) {
      int index = Field.names(rest).indexOf(name);
      if (index < 0) {
        throw new Refusal("the partition column " + name + " is none of " + Field.names(rest));
      }
      levels.add(rest.remove(index));
    }
    table.storage = table.storage.withColumns(rest);
    table.partitionColumns = levels;
  }

  /** Refuses columns that are declared otherwise than they are stored. */
  void check(List<Stored> stored) {
    for (Field declared : table.allColumns()) {
      Stored same = find(stored, declared.name());
      if (same == null || !same.type.equals(Natural.storedType(declared.typeInfo()))) {
        throw new Refusal(
            "column %s is %s in %s, and %s in the Hudi table %s"
                .formatted(
                    declared.name(),
                    declared.type(),
                    table.name,
                    same == null ? "absent" : same.type,
                    table.location));
      }
    }
  }

  /** Null if there is none. */
  static Stored find(List<Stored> stored, String name) {
    return stored.stream().filter(each -> each.hiveName().equals(name)).findFirst().orElse(null);
  }

  /** Adds the columns that only the Hudi table has. */
  void extend(List<Stored> stored) {
    List<String> known = Field.names(table.allColumns());
    List<Field> columns = new ArrayList<>(table.storage.columns());
    List<Field> levels = new ArrayList<>(table.partitionColumns);
    stored.stream()
        .filter(each -> !each.isHidden() && !known.contains(each.hiveName()))
        .sorted(Comparator.comparing(Stored::level))
        .forEach(
            each ->
                (each.level < 0 ? columns : levels)
                    .add(new Field(each.hiveName(), each.type, null)));
    table.storage = table.storage.withColumns(columns);
    table.partitionColumns = levels;
  }
}
