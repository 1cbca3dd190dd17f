package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.Layout;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Buckets;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import dev.ferry.hiveql.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** ALTER TABLE and ALTER VIEW. */
final class Alteration {
  /** Those that are refused, where the grammar's name is not the user's. */
  private static final Map<String, String> SPELLINGS =
      Map.of(
          "MERGEFILES", "CONCATENATE",
          "EXCHANGEPARTITION", "EXCHANGE PARTITION",
          "PARTCOLTYPE", "PARTITION COLUMN",
          "UPDATECOLUMNS", "UPDATE COLUMNS",
          "SKEWED_LOCATION", "SET SKEWED LOCATION");

  private final Store store;
  private final Table table;
  private final Node action;
  private final Node spec;
  private final Change change;

  private Alteration(Store store, Table table, Node statement, Change change) {
    this.store = store;
    this.table = table;
    this.change = change;
    action = statement.child(1);
    spec = statement.find("TOK_PARTSPEC");
  }

  static void run(Store store, Node statement) throws IOException {
    TableName name = store.nameOf(statement.child(0));
    Node action = statement.child(1);
    String kind = action.kind().replaceFirst("^TOK_(ALTER(TABLE|VIEW|PARTITION)_)?", "");
    boolean renames = kind.equals("RENAME") && !store.warehouse.isTemporary(name);
    try (Change change =
        renames
            ? store.warehouse.change(List.of(name, store.nameOf(action.child(0))))
            : store.warehouse.change(name)) {
      Table table = store.warehouse.require(name);
      if (statement.is("TOK_ALTERVIEW") != (table.view != null)) {
        throw new Refusal(
            table.view != null
                ? "To alter a view you need to use the ALTER VIEW command"
                : "To alter a base table you need to use the ALTER TABLE command");
      }
      if (kind.matches("QUERY|AS")) {
        new Views(store).define(table, statement);
      } else if (table.view == null && !kind.matches("(DROP)?PROPERTIES|OWNER")) {
        store.requirePlain(name, "this ALTER TABLE");
      }
      change.commit(
          () -> {
            new Alteration(store, table, statement, change).take(kind);
            Clauses.check(table);
            change.put(table);
          });
    }
  }

  private void take(String kind) throws IOException {
    switch (kind) {
      case "RENAME" -> rename(store.nameOf(action.child(0)));
      case "PROPERTIES" -> setProperties();
      case "DROPPROPERTIES" -> unsetProperties();
      case "OWNER" -> table.owner = action.child(0).child(0).name();
      case "ADDPARTS" -> new PartitionChanges(store, table, change).add(action);
      case "DROPPARTS" -> new PartitionChanges(store, table, change).drop(action);
      case "RENAMEPART" -> new PartitionChanges(store, table, change).rename(spec, action.child(0));
      case "LOCATION" -> relocate(Clauses.path(action.child(0)));
      case "FILEFORMAT" -> restore(old -> StorageClauses.withFormat(old, action.child(0)));
      case "SERIALIZER" -> restore(old -> StorageClauses.withSerde(old, action));
      case "SERDEPROPERTIES" ->
          restore(old -> old.plusSerdeProperties(Clauses.properties(action.child(0))));
      case "ADDCOLS", "REPLACECOLS", "RENAMECOL" -> changeColumns(kind);
      case "CLUSTER_SORT", "BUCKETS" -> changeBuckets();
      case "DROPCONSTRAINT" -> {
        if (!table.required.isEmpty()) {
          throw Refusal.unsupported(action, "DROP CONSTRAINT on a table with NOT NULL columns");
        }
      }
      case "ADDCONSTRAINT" -> Clauses.refuseConstraint(action.child(0));
      case "QUERY", "AS", "TOUCH", "UPDATESTATS", "UPDATECOLSTATS" -> {}
      default ->
          throw Refusal.unsupported(action, "ALTER TABLE " + SPELLINGS.getOrDefault(kind, kind));
    }
  }

  private void setProperties() {
    table.properties.putAll(Clauses.properties(action.child(0)));
    if (table.view == null && store.formatOf(table) == null) {
      restore(UnaryOperator.identity());
    }
  }

  private void unsetProperties() {
    for (Node pair : action.child(0).child(0).children()) {
      String key = pair.child(0).string();
      if (table.properties.remove(key) == null && action.find("TOK_IFEXISTS") == null) {
        throw new Refusal("The following property " + key + " does not exist in " + table.name);
      }
    }
  }

  private void rename(TableName name) throws IOException {
    Warehouse warehouse = store.warehouse;
    Warehouse.checkName(name.table());
    if (table.temporary ? warehouse.isTemporary(name) : warehouse.findLasting(name) != null) {
      throw new Refusal("Table " + name + " already exists");
    }
    Path from = usualFolder(table.name);
    Path to = usualFolder(name);
    change.remove(table.name, table.temporary);
    table.name = name;
    if (!table.isExternal() && from.equals(table.location)) {
      if (Files.exists(from)) {
        change.move(from, to);
      }
      table.location = to;
      table.partitions.replaceAll(
          (key, partition) ->
              partition.location().startsWith(from)
                  ? partition.at(to.resolve(from.relativize(partition.location())))
                  : partition);
    }
  }

  private Path usualFolder(TableName name) throws IOException {
    return store.warehouse.requireDatabase(name.database()).location().resolve(name.table());
  }

  private void relocate(Path location) {
    if (spec == null) {
      table.location = location;
    } else {
      table.put(new PartitionSpec(table, spec).existing().at(location));
    }
  }

  /** Changes the storage of the partition that is named, or else the table's own. */
  private void restore(UnaryOperator<Storage> how) {
    if (spec == null) {
      table.storage = checked(how.apply(table.storage));
    } else {
      Partition partition = new PartitionSpec(table, spec).existing();
      table.put(partition.with(checked(how.apply(partition.storage()))));
    }
  }

  private Storage checked(Storage storage) {
    Layout layout = new Layout(table, storage, store.conf);
    layout.checkClasses();
    return storage.withColumns(layout.columns());
  }

  private void changeColumns(String kind) {
    if (spec == null && kind.equals("RENAMECOL") && table.required.remove(action.child(0).name())) {
      table.required.add(action.child(1).name());
    }
    restore(old -> old.withColumns(ColumnChanges.apply(kind, action, old, store.conf)));
    if (spec == null && action.find("TOK_CASCADE") != null) {
      table.partitions.replaceAll(
          (key, partition) ->
              partition.with(partition.storage().withColumns(table.storage.columns())));
    }
  }

  private void changeBuckets() {
    if (spec != null) {
      throw Refusal.unsupported(action, "buckets of a partition's own");
    }
    Buckets old = table.buckets;
    Node clause = action.child(0);
    table.buckets =
        switch (clause.kind()) {
          case "TOK_NOT_CLUSTERED" -> Buckets.NONE;
          case "TOK_NOT_SORTED" -> new Buckets(old.columns(), List.of(), old.count());
          case "TOK_ALTERTABLE_BUCKETS" -> Clauses.buckets(clause);
          default -> new Buckets(old.columns(), old.order(), Clauses.bucketCount(clause));
        };
  }
}
