package dev.ferry.hudi.catalog;

import dev.ferry.hudi.read.Snapshot;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Spec;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.thrift.TException;

/** Makes a metastore agree with a Hudi table. Doing it again changes nothing. */
public final class Registration {
  private final Metastore store;
  private final Entry entry;
  private final String database;

  private Registration(Metastore store, Entry entry, String database) {
    this.store = store;
    this.entry = entry;
    this.database = database;
  }

  /** By the members table, metastore, database, name and no_timestamps. Gives a line a table. */
  public static List<String> run(Spec spec) throws Exception {
    dev.ferry.hudi.table.Table hudi = dev.ferry.hudi.table.Table.open(spec.table());
    String database = nameOf(spec.text("database"), hudi.config().getDatabaseName(), "default");
    String name = nameOf(spec.text("name"), hudi.config().getTableName(), "");
    Entry entry = new Entry(hudi, Snapshot.latest(hudi), !spec.flag("no_timestamps"));
    List<View> views =
        hudi.config().getTableType() == HoodieTableType.MERGE_ON_READ
            ? List.of(View.READ_OPTIMIZED, View.REAL_TIME)
            : List.of(View.WHOLE);
    try (Metastore store = Metastore.connect(spec.text("metastore"))) {
      return new Registration(store, entry, database).register(name, views);
    } catch (TException e) {
      throw new Failure(
          Status.IO,
          "the metastore failed on %s.%s: %s".formatted(database, name, Metastore.reasonOf(e)));
    }
  }

  private static String nameOf(String given, String tables, String usual) {
    String name = given != null ? given : tables == null || tables.isEmpty() ? usual : tables;
    if (!name.matches("\\w+")) {
      throw Faults.usage("'" + name + "' is no name for Hive: use letters, digits and _");
    }
    return TypeNames.lower(name);
  }

  private List<String> register(String name, List<View> views) throws TException {
    Map<View, Table> found = new HashMap<>();
    for (View view : views) {
      found.put(view, checked(store.find(database, name + view.suffix)));
    }
    store.createIfAbsent(database);
    List<String> lines = new ArrayList<>();
    for (View view : views) {
      Table old = found.get(view);
      Table table = old != null ? old.deepCopy() : blank(name + view.suffix);
      describe(table, entry.storage(view));
      if (old == null) {
        store.client.create_table(table);
      } else if (!table.equals(old)) {
        boolean columnsChanged = !table.getSd().getCols().equals(old.getSd().getCols());
        store.client.alter_table_with_cascade(database, old.getTableName(), table, columnsChanged);
      }
      lines.add(
          "%s %s.%s%s."
              .formatted(
                  old == null ? "Created" : "Synced",
                  database,
                  table.getTableName(),
                  table.getPartitionKeys().isEmpty() ? "" : registerPartitions(table)));
    }
    return lines;
  }

  /** The table that is being migrated often has the same name, and must not be taken over. */
  private Table checked(Table old) {
    if (old == null) {
      return null;
    }
    StorageDescriptor storage = old.getSd();
    String location =
        Objects.toString(storage.getLocation(), "").replaceFirst("^file:/+", "file:/");
    String fault =
        !Objects.toString(storage.getInputFormat(), "").startsWith(Entry.INPUT_FORMATS)
            ? "is not a Hudi table"
            : !location.equals(entry.location())
                ? "is another table, at " + storage.getLocation()
                : !typesOf(old.getPartitionKeys()).equals(typesOf(entry.partitionKeys()))
                    ? "has other partition columns, " + typesOf(old.getPartitionKeys())
                    : null;
    if (fault != null) {
      throw new Failure(
          Status.EXISTS,
          "%s.%s in the metastore %s. Give another --name, or drop it there"
              .formatted(database, old.getTableName(), fault));
    }
    return old;
  }

  private static String typesOf(List<FieldSchema> fields) {
    return fields.stream()
        .map(field -> field.getName() + " " + field.getType())
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private Table blank(String name) {
    Table table = new Table();
    table.setDbName(database);
    table.setTableName(name);
    table.setOwner(System.getProperty("user.name"));
    table.setTableType("EXTERNAL_TABLE");
    table.setPartitionKeys(entry.partitionKeys());
    table.setParameters(new HashMap<>());
    return table;
  }

  /** The comments and properties that others have added stay. */
  private void describe(Table table, StorageDescriptor wanted) {
    table.getParameters().keySet().removeIf(key -> key.startsWith(Entry.SPARK_SCHEMA));
    table.getParameters().putAll(entry.properties());
    StorageDescriptor storage = table.getSd();
    if (storage == null) {
      table.setSd(wanted);
      return;
    }
    Map<String, String> comments = new HashMap<>();
    storage.getCols().forEach(column -> comments.put(column.getName(), column.getComment()));
    wanted.getCols().forEach(column -> column.setComment(comments.get(column.getName())));
    storage.setCols(wanted.getCols());
    storage.setInputFormat(wanted.getInputFormat());
    wanted.getSerdeInfo().getParameters().forEach(storage.getSerdeInfo()::putToParameters);
  }

  private String registerPartitions(Table table) throws TException {
    Map<List<String>, String> missing = new HashMap<>(entry.partitions);
    int dropped = 0;
    for (Partition known : store.partitions(table)) {
      String location = missing.remove(known.getValues());
      if (location == null) {
        store.client.drop_partition(database, table.getTableName(), known.getValues(), false);
        dropped++;
      } else if (!location.equals(known.getSd().getLocation())) {
        known.getSd().setLocation(location);
        store.client.alter_partition(database, table.getTableName(), known);
      }
    }
    for (List<List<String>> some : Metastore.inCalls(List.copyOf(missing.keySet()))) {
      store.client.add_partitions(some.stream().map(values -> partition(table, values)).toList());
    }
    int count = entry.partitions.size();
    return ": %d partition%s, %d added, %d dropped"
        .formatted(count, count == 1 ? "" : "s", missing.size(), dropped);
  }

  private Partition partition(Table table, List<String> values) {
    StorageDescriptor storage = table.getSd().deepCopy();
    storage.setLocation(entry.partitions.get(values));
    return new Partition(values, database, table.getTableName(), 0, 0, storage, new HashMap<>());
  }
}
