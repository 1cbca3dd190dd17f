package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** DROP TABLE, DROP VIEW and TRUNCATE. */
final class Removals {
  private final Store store;

  Removals(Store store) {
    this.store = store;
  }

  void drop(Node statement) throws IOException {
    TableName name = store.nameOf(statement.child(0));
    boolean isOfView = statement.is("TOK_DROPVIEW");
    boolean mayBeAbsent = statement.find("TOK_IFEXISTS") != null;
    if (store.warehouse.find(name) == null
        && (mayBeAbsent || store.conf.getBoolean("hive.exec.drop.ignorenonexistent", true))) {
      return;
    }
    try (Change change = store.warehouse.change(name)) {
      Table table = store.warehouse.require(name);
      if (isOfView == (table.view != null)) {
        change.commit(() -> remove(table, change));
      } else if (!mayBeAbsent) {
        throw new Refusal(
            isOfView
                ? "Cannot drop a base table with DROP VIEW"
                : "Cannot drop a view with DROP TABLE");
      }
    }
  }

  void remove(Table table, Change change) throws IOException {
    change.remove(table.name, table.temporary);
    if (table.view == null && !table.isExternal()) {
      change.discardFolder(table.location);
      for (Partition partition : table.partitions.values()) {
        change.discardFolder(partition.location());
      }
    }
  }

  void truncate(Node statement) throws IOException {
    if (statement.find("TOK_TABCOLNAME") != null) {
      throw Refusal.unsupported(statement, "TRUNCATE of columns");
    }
    Node target = statement.child(0);
    TableName name = store.nameOf(target.child(0));
    Node spec = target.find("TOK_PARTSPEC");
    try (Change change = store.warehouse.change(name)) {
      Table table =
          spec == null
              ? store.requireTable(name, "TRUNCATE")
              : store.requirePlain(name, "TRUNCATE of a partition");
      if (table.isExternal()) {
        throw new Refusal("Cannot truncate non-managed table " + name);
      }
      if (store.formatOf(table) != null) {
        store.formatOf(table).truncate(table);
        return;
      }
      List<Partition> matched = new PartitionSpec(table, spec).matching();
      if (spec != null && matched.isEmpty()) {
        throw new Refusal("Partition not found in " + name);
      }
      List<Path> folders =
          table.isPartitioned()
              ? matched.stream().map(Partition::location).toList()
              : List.of(table.location);
      change.commit(
          () -> {
            for (Path folder : folders) {
              change.clear(folder);
            }
          });
    }
  }
}
