package dev.ferry.hiveql.format;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Buckets;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** Writes a query's rows into staged files, in a table's format. */
public final class TableWriter {
  private final Table table;
  private final Engine engine;
  private final HiveConf conf;

  public TableWriter(Table table, Engine engine, HiveConf conf) {
    this.table = table;
    this.engine = engine;
    this.conf = conf;
  }

  static String fileName(int bucket) {
    return "%06d_0".formatted(bucket);
  }

  /**
   * Gives the files of each partition, by its values. A table without partitions has one, with no
   * values.
   *
   * @param query gives the carriers of {@link Table#givenColumns}, as c0, c1 and so on
   * @param types of those columns, of which a dynamic partition's may differ from the table's
   * @param fixed the values of the first partition columns
   * @param storages how each partition is stored
   */
  public Map<List<String>, List<Path>> write(
      String query,
      List<TypeInfo> types,
      List<String> fixed,
      Function<List<String>, Storage> storages,
      Path staging)
      throws IOException {
    Function<List<String>, Layout> layouts =
        values -> new Layout(table, storages.apply(values), conf);
    if (fixed.size() == table.partitionColumns.size() && !table.buckets.any()) {
      Path file = staging.resolve(fileName(0));
      if (ParquetCopy.write(query, layouts.apply(fixed), file, engine)) {
        return Map.of(fixed, List.of(file));
      }
    }
    int mostPartitions = Math.max(1, conf.getInt("hive.exec.max.dynamic.partitions", 1000));
    Sink sink = new Sink(table, types, fixed, layouts, staging, mostPartitions);
    try (Shelf shelf = new Shelf()) {
      engine.run(
          "FROM ferry_rows('%s', %s, %s)"
              .formatted(TableCalls.WRITE, shelf.put(sink), Sql.quoted(arranged(query, fixed))));
      return sink.finish();
    } finally {
      sink.abandon();
    }
  }

  /** By partition and by SORTED BY, and otherwise in the query's order. */
  private String arranged(String query, List<String> fixed) {
    int count = table.givenColumns(fixed.size()).size();
    List<String> keys = new ArrayList<>();
    for (int i = table.storage.columns().size(); i < count; i++) {
      keys.add("c" + i);
    }
    for (Buckets.Order key : table.buckets.order()) {
      int at = Field.names(table.storage.columns()).indexOf(key.column());
      keys.add("c" + at + (key.ascending() ? " ASC NULLS FIRST" : " DESC NULLS LAST"));
    }
    if (keys.isEmpty()) {
      return query;
    }
    return "SELECT %s FROM (SELECT *, row_number() OVER () AS n FROM (%s)) ORDER BY %s, n"
        .formatted(
            IntStream.range(0, count).mapToObj(i -> "c" + i).collect(Collectors.joining(", ")),
            query,
            String.join(", ", keys));
  }
}
