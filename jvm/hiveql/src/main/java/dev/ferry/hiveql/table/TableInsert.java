package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.PartitionValues;
import dev.ferry.hiveql.format.TableWriter;
import dev.ferry.hiveql.query.Plan;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Folders;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** New files for a table. {@code fixed} are the values of its first partition columns. */
record TableInsert(Store store, Table table, List<String> fixed, boolean overwrite) {
  /**
   * Runs the query, and gives the steps that put its files in place. {@code positions} say which of
   * its columns each of the table's takes.
   */
  Change.Steps stage(Plan plan, List<Integer> positions, Change change) throws IOException {
    List<Field> given = table.givenColumns(fixed.size());
    if (positions.size() != given.size()) {
      throw mismatch(given.size(), positions.size());
    }
    TableFormat format = store.formatOf(table);
    List<TypeInfo> types = new ArrayList<>(given.stream().map(Field::typeInfo).toList());
    // Before Hive 4 a folder is named after the query's value, uncast: 04 for an INT stays 04.
    if (format == null
        && !store.conf.getBoolean("hive.exec.dynamic.partition.type.conversion", false)) {
      for (int i = table.storage.columns().size(); i < types.size(); i++) {
        if (plan.columns().get(positions.get(i)).type() instanceof PrimitiveTypeInfo own) {
          types.set(i, own);
        }
      }
    }
    String query = withoutNulls(plan.arranged(positions, types).sql());
    if (format != null) {
      format.write(table, withFixedColumns(query), fixed, overwrite);
      return () -> {};
    }
    Path staging = change.staging(folderOf(fixed));
    Map<List<String>, List<Path>> written =
        new TableWriter(table, store.engine, store.conf)
            .write(query, types, fixed, this::storageOfNewFiles, staging);
    return () -> {
      for (Map.Entry<List<String>, List<Path>> partition : written.entrySet()) {
        place(partition.getKey(), partition.getValue(), change);
      }
    };
  }

  Refusal mismatch(int wanted, int given) {
    return new Refusal(
        "Cannot insert into %s: it takes %d columns here, but the query has %d"
            .formatted(table.name, wanted, given));
  }

  /** Fails at a NULL in a column that is NOT NULL. */
  private String withoutNulls(String query) {
    List<String> names = Field.names(table.storage.columns());
    StringBuilder tests = new StringBuilder();
    for (String name : table.required) {
      String message =
          "the column " + name + " of " + table.name + " is NOT NULL, and a row has NULL";
      tests.append(
          " WHEN c%d IS NULL THEN error(%s)".formatted(names.indexOf(name), Sql.quoted(message)));
    }
    // Without the OFFSET, DuckDB could test rows that a join or a filter drops.
    return table.required.isEmpty()
        ? query
        : "SELECT * FROM (SELECT * FROM (%s) OFFSET 0) WHERE CASE%s ELSE true END"
            .formatted(query, tests);
  }

  private String withFixedColumns(String query) {
    List<String> columns = new ArrayList<>();
    int given = 0;
    for (Field column : table.allColumns()) {
      int level = columns.size() - table.storage.columns().size();
      String value;
      if (level < 0 || level >= fixed.size()) {
        value = "q.c" + given++;
      } else {
        value = PartitionValues.sql(fixed.get(level), column.typeInfo());
      }
      columns.add(value + " AS c" + columns.size());
    }
    return "SELECT " + String.join(", ", columns) + " FROM (" + query + ") q";
  }

  /** Null unless these are the values of a partition that is there. */
  private Partition existing(List<String> values) {
    boolean isWhole = table.isPartitioned() && values.size() == table.partitionColumns.size();
    return isWhole ? table.partitions.get(table.partitionName(values)) : null;
  }

  Path folderOf(List<String> values) {
    return existing(values) != null ? existing(values).location() : table.location;
  }

  /** New files beside old ones must have their format. */
  Storage storageOfNewFiles(List<String> values) {
    Partition old = existing(values);
    return old == null || overwrite
        ? table.storage
        : old.storage().withColumns(table.storage.columns());
  }

  /** Moves files into a partition, which is added to {@code table} if it is new. */
  void place(List<String> values, List<Path> files, Change change) throws IOException {
    Path folder = table.location;
    if (table.isPartitioned()) {
      Partition old = existing(values);
      // As in Hive, a partition keeps its columns until ALTER TABLE ... CASCADE.
      Partition partition =
          old == null
              ? table.newPartition(values)
              : old.with(storageOfNewFiles(values).withColumns(old.storage().columns()));
      table.put(partition);
      folder = partition.location();
    }
    if (overwrite) {
      change.clear(folder);
    }
    change.makeFolder(folder);
    for (Path file : files) {
      change.move(file, freeName(folder, file.getFileName().toString()));
    }
  }

  private static Path freeName(Path folder, String name) {
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    Path path = folder.resolve(name);
    for (int copy = 1; Folders.exists(path); copy++) {
      path = folder.resolve(name.substring(0, dot) + "_copy_" + copy + name.substring(dot));
    }
    return path;
  }
}
