package dev.ferry.hiveql.hudi;

import com.google.gson.Gson;
import dev.ferry.hiveql.format.FileFormat;
import dev.ferry.hiveql.format.PartitionValues;
import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.hudi.Definition.Stored;
import dev.ferry.hiveql.query.Source;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.table.TableFormat;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Folders;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.hive.conf.HiveConf;

/** Hudi tables, read and written through the table functions of jvm/hudi. */
public final class HudiTables implements TableFormat {
  private static final int SPLITS = 64;
  private static final String COMBINE = "hoodie.combine.before.insert";

  private final Engine engine;
  private final Overrides overrides;
  private final MergeCommand merge;

  /** {@code jars} gives the session's, in which a table's aggregates may be. */
  public HudiTables(Engine engine, HiveConf conf, Supplier<List<Path>> jars) {
    this.engine = engine;
    merge = new MergeCommand(engine, jars);
    overrides = new Overrides(conf);
  }

  @Override
  public String name() {
    return "Hudi";
  }

  @Override
  public boolean owns(Table table) {
    return table.storage.inputFormat().startsWith(Definition.FORMATS);
  }

  private static boolean exists(Table table) {
    return Files.exists(table.location.resolve(".hoodie/hoodie.properties"));
  }

  private static String spec(Table table, Map<String, ?> members) {
    Map<String, Object> all = new HashMap<>(members);
    all.put("table", table.location.toString());
    return Sql.quoted(new Gson().toJson(all));
  }

  private List<List<String>> call(String function, String spec, String query) {
    return engine.rows(
        "SELECT COLUMNS(*)::VARCHAR FROM ferry_rows('%s', %s, %s)"
            .formatted(function, spec, Sql.quoted(query)));
  }

  private List<Stored> stored(Table table, Map<String, ?> query) {
    return call("hudi_hive_columns", spec(table, query), "SELECT 1").stream()
        .map(
            row ->
                new Stored(
                    row.get(0),
                    row.get(1),
                    Integer.parseInt(row.get(2)),
                    Boolean.parseBoolean(row.get(3))))
        .toList();
  }

  @Override
  public void create(Table table, boolean isFilled) {
    Definition definition = new Definition(table);
    table.storage = table.storage.withSerde(FileFormat.PARQUET.storage().serde());
    boolean declaresColumns = !table.storage.columns().isEmpty();
    if (exists(table) && isFilled) {
      throw new Refusal("CREATE-TABLE-AS-SELECT needs an empty folder, not " + table.location);
    } else if (exists(table)) {
      attach(definition);
    } else if (!declaresColumns) {
      throw new Refusal(table.location + " is no Hudi table yet, so a new one needs its columns");
    } else {
      definition.takePartitionNames();
      if (!isFilled) {
        makeEmpty(table);
      }
    }
  }

  private void attach(Definition definition) {
    Table table = definition.table();
    Map<String, String> settings = definition.settings();
    definition.takePartitionNames();
    if (table.isPartitioned()) {
      settings.put(Definition.PARTITION, String.join(",", Field.names(table.partitionColumns)));
    }
    if (!definition.settings().isEmpty()) {
      describe(table, settings);
    }
    List<Stored> stored = stored(table, Map.of());
    definition.check(stored);
    if (table.properties.containsKey(Definition.PROVIDER) || table.storage.columns().isEmpty()) {
      definition.extend(stored);
    }
    // Its files were there before it.
    table.properties.put("EXTERNAL", "TRUE");
  }

  /** Another writer may have added a column. As in Spark, a table USING HUDI shows it. */
  @Override
  public void refresh(Table table) {
    if (table.properties.containsKey(Definition.PROVIDER) && exists(table)) {
      new Definition(table).extend(stored(table, Map.of()));
    }
  }

  @Override
  public Source source(Table table) {
    Map<String, Object> query = new HashMap<>(overrides.ofReads(table));
    query.put("read_optimized", new Definition(table).isReadOptimized());
    String sql = select(table, query);
    return new Source() {
      @Override
      public List<Column> columns() {
        return Field.columns(table.allColumns());
      }

      @Override
      public String sql(Predicate<List<Object>> wanted, Shelf shelf) {
        return sql;
      }
    };
  }

  private String select(Table table, Map<String, Object> query) {
    List<Stored> stored = stored(table, query);
    // An earlier commit may lack the later columns.
    new Definition(table).check(query.containsKey("as_of") ? stored(table, Map.of()) : stored);
    List<String> carriers = new ArrayList<>();
    for (Column column : Field.columns(table.allColumns())) {
      String carrier =
          Definition.find(stored, column.name()) == null
              ? "NULL::" + Carriers.sqlType(column.type())
              : new Natural(column).carrierOf("hudi." + Natural.identifier(column.name()));
      carriers.add(carrier + " AS c" + carriers.size());
    }
    Map<String, Object> members = new HashMap<>(query);
    members.put("meta_columns", true);
    return "SELECT %s FROM ferry_scan('hudi_read', %s, %d) AS hudi"
        .formatted(String.join(", ", carriers), spec(table, members), SPLITS);
  }

  private static String noRows(Table table) {
    List<String> nulls = new ArrayList<>();
    for (Field column : table.allColumns()) {
      nulls.add("NULL::" + Carriers.sqlType(column.typeInfo()) + " AS c" + nulls.size());
    }
    return "SELECT " + String.join(", ", nulls) + " WHERE false";
  }

  @Override
  public void write(Table table, String query, List<String> fixed, boolean overwrite)
      throws IOException {
    if (!exists(table)) {
      fillNew(table, query);
      return;
    }
    Map<String, String> settings = new Definition(table).settings();
    settings.putAll(overrides.ofWrites());
    if (aggregates(table, settings)) {
      if (overwrite) {
        throw new Refusal(table.name + " aggregates its rows, so TRUNCATE it and INSERT INTO it");
      }
      merge.run(table.location, natural(table, query), settings);
    } else if (overwrite) {
      overwrite(table, query, fixed, settings);
    } else {
      commit(table, query, settings);
    }
  }

  private boolean aggregates(Table table, Map<String, String> settings) {
    return describe(table, settings).contains(List.of("fact", "aggregates", "true"));
  }

  /** It refuses settings that contradict the table. */
  private List<List<String>> describe(Table table, Map<String, String> settings) {
    Map<String, String> asked = new HashMap<>(settings);
    // To describe an upsert might take the table's lock.
    asked.put(Definition.OPERATION, "insert");
    return call("hudi_describe", spec(table, Map.of("settings", asked)), "SELECT 1");
  }

  private void makeEmpty(Table table) {
    Map<String, String> settings = new Definition(table).settingsOfNewTable();
    settings.put(Definition.OPERATION, "insert");
    commit(table, noRows(table), settings);
  }

  private void fillNew(Table table, String query) throws IOException {
    Map<String, String> settings = new Definition(table).settingsOfNewTable();
    if (!aggregates(table, settings)) {
      commit(table, query, settings);
      return;
    }
    // Made first, so that the columns have the query's types and not their aggregates'.
    makeEmpty(table);
    try {
      merge.run(table.location, natural(table, query), settings);
    } catch (IOException | RuntimeException e) {
      Folders.delete(table.location.resolve(".hoodie"));
      throw e;
    }
  }

  private void overwrite(
      Table table, String query, List<String> fixed, Map<String, String> settings) {
    String operation = table.isPartitioned() ? "insert_overwrite" : "insert_overwrite_table";
    settings.put(Definition.OPERATION, operation);
    // So that a key is there once, as after any other write.
    settings.putIfAbsent(COMBINE, "true");
    boolean namesOne = table.isPartitioned() && fixed.size() == table.partitionColumns.size();
    if (commit(table, query, settings) == 0 && namesOne) {
      empty(table, fixed);
    }
  }

  /** Hudi overwrites only the partitions that get rows, where Hive empties one that is named. */
  private void empty(Table table, List<String> values) {
    List<String> conditions = new ArrayList<>();
    for (Field level : table.partitionColumns) {
      conditions.add(
          "c%d IS NOT DISTINCT FROM %s"
              .formatted(
                  table.storage.columns().size() + conditions.size(),
                  PartitionValues.sql(values.get(conditions.size()), level.typeInfo())));
    }
    String rows =
        "FROM (%s) WHERE %s".formatted(select(table, Map.of()), String.join(" AND ", conditions));
    commit(table, rows, Map.of(Definition.OPERATION, "delete"));
  }

  @Override
  public void truncate(Table table) {
    commit(table, noRows(table), Map.of(Definition.OPERATION, "insert_overwrite_table"));
  }

  /** A query of carriers as one of the types and names that Hudi takes. */
  private String natural(Table table, String query) {
    List<Stored> stored = exists(table) ? stored(table, Map.of()) : List.of();
    List<String> values = new ArrayList<>();
    for (Column column : Field.columns(table.allColumns())) {
      Stored same = Definition.find(stored, column.name());
      String value = new Natural(column).of("q.c" + values.size(), same == null || same.zoned());
      values.add(value + " AS " + Natural.identifier(column.name()));
    }
    return "SELECT %s FROM (%s) AS q".formatted(String.join(", ", values), query);
  }

  /** Returns how many keys are new. */
  private long commit(Table table, String query, Map<String, String> settings) {
    List<String> names = Field.names(table.allColumns());
    String spec = spec(table, Map.of("settings", settings, "columns", names, "input", "the query"));
    return Long.parseLong(call("hudi_write", spec, natural(table, query)).get(0).get(1));
  }
}
