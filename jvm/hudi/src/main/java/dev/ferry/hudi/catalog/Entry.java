package dev.ferry.hudi.catalog;

import dev.ferry.api.SqlType;
import dev.ferry.hudi.read.Snapshot;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Table;
import dev.ferry.hudi.value.Schemas;
import dev.ferry.hudi.write.Columns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;

/** What a metastore should say of a Hudi table, as Hudi's own sync would put it. */
final class Entry {
  static final String INPUT_FORMATS = "org.apache.hudi.hadoop.";
  private static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";
  private static final String SPARK = "spark.sql.sources.";
  static final String SPARK_SCHEMA = SPARK + "schema.";

  /** A metastore's database may hold no longer value. */
  private static final int LONGEST_VALUE = 4000;

  private final Table table;
  private final boolean hasTimestamps;
  private final Map<String, SqlType> columns = new LinkedHashMap<>();
  private final Map<String, SqlType> partitionColumns = new LinkedHashMap<>();

  /** The location of each partition that has files, by its values. */
  final Map<List<String>, String> partitions = new HashMap<>();

  Entry(Table table, Snapshot snapshot, boolean hasTimestamps) throws IOException {
    this.table = table;
    this.hasTimestamps = hasTimestamps;
    for (Schema.Field field : Schemas.forOthers(snapshot.schema()).getFields()) {
      if (field.name().startsWith("_hoodie_") || !Columns.isHidden(field.name())) {
        columns.put(field.name(), Schemas.toSql(field.schema(), field.name()));
      }
    }
    for (String name : table.partitionColumns()) {
      if (name.contains(".")) {
        throw Faults.unsupported("Hive cannot partition by the nested field " + name);
      }
      SqlType type = columns.remove(name);
      partitionColumns.put(name, type == null || formatsTimes() ? SqlType.VARCHAR : type);
    }
    if (!partitionColumns.isEmpty()) {
      for (FileSlice slice : snapshot.slices(snapshot.partitions())) {
        String path = slice.getPartitionPath();
        partitions.put(valuesOf(path), location() + "/" + path);
      }
    }
  }

  /** Whether a partition's folder holds a formatted time, and not its column's value. */
  private boolean formatsTimes() {
    return String.valueOf(table.config().getKeyGeneratorClassName()).contains("Timestamp")
        || table.config().getProps().getString("hoodie.table.partition.fields").contains(":TIME");
  }

  private List<String> valuesOf(String path) {
    List<String> names = List.copyOf(partitionColumns.keySet());
    String[] folders = path.split("/", names.size() == 1 ? 1 : -1);
    if (folders.length != names.size()) {
      throw Faults.unsupported(
          "the partition " + path + " has not one folder for each of " + names);
    }
    boolean isEncoded = Boolean.parseBoolean(table.config().getUrlEncodePartitioning());
    boolean isNamed = Boolean.parseBoolean(table.config().getHiveStylePartitioningEnable());
    List<String> values = new ArrayList<>();
    for (String folder : folders) {
      String value = isNamed ? folder.substring(folder.indexOf('=') + 1) : folder;
      value = isEncoded ? PartitionPathEncodeUtils.unescapePathName(value) : value;
      values.add(formatsTimes() ? value.replace('/', '-') : value);
    }
    return values;
  }

  String location() {
    return "file:" + table.folder();
  }

  List<FieldSchema> partitionKeys() {
    return fields(partitionColumns);
  }

  private List<FieldSchema> fields(Map<String, SqlType> types) {
    List<FieldSchema> fields = new ArrayList<>();
    types.forEach(
        (name, type) ->
            fields.add(
                new FieldSchema(TypeNames.lower(name), TypeNames.inHive(type, hasTimestamps), "")));
    return fields;
  }

  StorageDescriptor storage(View view) {
    SerDeInfo serde = new SerDeInfo();
    serde.setSerializationLib(PARQUET + "serde.ParquetHiveSerDe");
    serde.putToParameters("serialization.format", "1");
    serde.putToParameters("path", table.folder().toString());
    serde.putToParameters("hoodie.query.as.ro.table", String.valueOf(view == View.READ_OPTIMIZED));
    StorageDescriptor storage = new StorageDescriptor();
    storage.setCols(fields(columns));
    storage.setLocation(location());
    storage.setInputFormat(INPUT_FORMATS + view.inputFormat);
    storage.setOutputFormat(PARQUET + "MapredParquetOutputFormat");
    storage.setSerdeInfo(serde);
    return storage;
  }

  /** Most of them are for Spark, which reads the table through Hudi only if they are there. */
  Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    properties.put("EXTERNAL", "TRUE");
    properties.put(SPARK + "provider", "hudi");
    table
        .commits()
        .lastInstant()
        .ifPresent(last -> properties.put("last_commit_time_sync", last.requestedTime()));
    Map<String, SqlType> all = new LinkedHashMap<>(columns);
    all.putAll(partitionColumns);
    String schema =
        TypeNames.inSpark(SqlType.struct(List.copyOf(all.keySet()), List.copyOf(all.values())))
            .toString();
    List<String> parts = new ArrayList<>();
    for (int at = 0; at < schema.length(); at += LONGEST_VALUE) {
      parts.add(schema.substring(at, Math.min(at + LONGEST_VALUE, schema.length())));
    }
    putList(properties, "numParts", "part.", parts);
    putList(properties, "numPartCols", "partCol.", List.copyOf(partitionColumns.keySet()));
    return properties;
  }

  private static void putList(
      Map<String, String> properties, String count, String item, List<String> items) {
    for (int i = 0; i < items.size(); i++) {
      properties.put(SPARK_SCHEMA + count, String.valueOf(items.size()));
      properties.put(SPARK_SCHEMA + item + i, items.get(i));
    }
  }
}
