package dev.ferry.hiveql.format;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.Text;

/** Gives the SQL that reads a table's files. */
public final class TableReader {
  private final Table table;
  private final boolean namesFiles;
  private final Engine engine;
  private final HiveConf conf;
  private final List<TypeInfo> types = new ArrayList<>();
  private final Map<Storage, Layout> layouts = new HashMap<>();

  /** If it {@code namesFiles}, one more column has the URI of each row's file. */
  public TableReader(Table table, boolean namesFiles, Engine engine, HiveConf conf) {
    this.table = table;
    this.namesFiles = namesFiles;
    this.engine = engine;
    this.conf = conf;
    table.allColumns().forEach(column -> types.add(column.typeInfo()));
    if (namesFiles) {
      types.add(TypeInfoFactory.stringTypeInfo);
    }
  }

  /** As {@code Source.sql}. */
  public String sql(Predicate<List<Object>> wanted, Shelf shelf) throws IOException {
    refuseOtherFormats();
    ParquetScan parquet = new ParquetScan(table.storage.columns().size(), types, engine);
    List<Piece> pieces = new ArrayList<>();
    for (Part part : parts(wanted)) {
      if (ParquetScan.suits(part.layout())) {
        parquet.add(part);
      } else {
        pieces.addAll(Piece.of(part, part.files()));
      }
    }
    List<String> selects = parquet.selects(pieces);
    if (!pieces.isEmpty()) {
      Scan scan =
          new Scan(types, table.storage.columns().size(), pieces, ConcurrentHashMap.newKeySet());
      selects.add(
          "SELECT * FROM ferry_scan('%s', %s, %d)"
              .formatted(TableCalls.SCAN, shelf.put(scan), pieces.size()));
    }
    if (selects.isEmpty()) {
      List<String> nulls = types.stream().map(type -> "NULL::" + Carriers.sqlType(type)).toList();
      return "SELECT " + String.join(", ", nulls) + " WHERE false";
    }
    return String.join(" UNION ALL ", selects);
  }

  /** The files with the rows of a partition, or of a table that has none. */
  public static List<Path> filesIn(Path folder) throws IOException {
    return Part.filesIn(folder);
  }

  private void refuseOtherFormats() {
    for (Map.Entry<String, String> marker :
        Map.of(".hoodie", "Hudi", "_delta_log", "Delta Lake").entrySet()) {
      if (Files.exists(table.location.resolve(marker.getKey()))) {
        throw new Refusal(
            "%s is a %s table, whose files also hold superseded rows, and %s does not say so"
                .formatted(table.location, marker.getValue(), table.name));
      }
    }
  }

  private List<Part> parts(Predicate<List<Object>> wanted) throws IOException {
    if (!table.isPartitioned()) {
      return partsOf(table.location, table.storage, List.of());
    }
    List<Part> parts = new ArrayList<>();
    for (Partition partition : table.partitions.values()) {
      List<Object> values = PartitionValues.typed(partition.values(), table.partitionColumns);
      if (wanted.test(values)) {
        parts.addAll(partsOf(partition.location(), partition.storage(), values));
      }
    }
    return parts;
  }

  private List<Part> partsOf(Path folder, Storage storage, List<Object> values) throws IOException {
    List<Object> carriers = new ArrayList<>();
    for (Object value : values) {
      TypeInfo type = table.partitionColumns.get(carriers.size()).typeInfo();
      carriers.add(PartitionValues.carrier(value, type));
    }
    Layout layout = layouts.computeIfAbsent(storage, this::layout);
    if (!namesFiles) {
      return List.of(new Part(Part.filesIn(folder), layout, carriers));
    }
    List<Part> parts = new ArrayList<>();
    for (Path file : Part.filesIn(folder)) {
      List<Object> named = new ArrayList<>(carriers);
      named.add(new Text("file:" + file));
      parts.add(new Part(List.of(file), layout, named));
    }
    return parts;
  }

  private Layout layout(Storage storage) {
    FileFormat format = FileFormat.of(storage);
    // Hive reads these with the table's columns, and all others with the partition's.
    boolean evolves = format == FileFormat.ORC || format == FileFormat.AVRO;
    return new Layout(
        table, evolves ? storage.withColumns(table.storage.columns()) : storage, conf);
  }
}
