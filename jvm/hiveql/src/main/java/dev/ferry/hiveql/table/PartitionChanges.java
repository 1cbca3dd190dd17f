package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** ADD, DROP and RENAME PARTITION, within a commit. */
record PartitionChanges(Store store, Table table, Change change) {
  void add(Node action) throws IOException {
    List<Node> clauses = action.children();
    for (int i = 0; i < clauses.size(); i++) {
      if (clauses.get(i).is("TOK_PARTSPEC")) {
        Partition partition = table.newPartition(new PartitionSpec(table, clauses.get(i)).whole());
        if (i + 1 < clauses.size() && clauses.get(i + 1).is("TOK_PARTITIONLOCATION")) {
          partition = partition.at(Clauses.pathIn(table.location, clauses.get(i + 1).child(0)));
        }
        if (isNew(partition, action.find("TOK_IFNOTEXISTS") != null)) {
          change.makeFolder(partition.location());
          table.put(partition);
        }
      }
    }
  }

  private boolean isNew(Partition partition, boolean mayExist) {
    String name = table.partitionName(partition.values());
    if (table.partitions.containsKey(name) && !mayExist) {
      throw new Refusal("Partition already exists: " + name);
    }
    return !table.partitions.containsKey(name);
  }

  void drop(Node action) throws IOException {
    boolean mayBeAbsent =
        action.find("TOK_IFEXISTS") != null
            || store.conf.getBoolean("hive.exec.drop.ignorenonexistent", true);
    for (Node spec : action.children()) {
      if (spec.is("TOK_PARTSPEC")) {
        List<Partition> matched = new PartitionSpec(table, spec).matching();
        if (matched.isEmpty() && !mayBeAbsent) {
          throw new Refusal(spec, "Partition not found in " + table.name);
        }
        for (Partition partition : matched) {
          table.partitions.remove(table.partitionName(partition.values()));
          if (!table.isExternal()) {
            change.discardFolder(partition.location());
            change.prune(partition.location().getParent(), table.location);
          }
        }
      }
    }
  }

  void rename(Node from, Node to) throws IOException {
    Partition old = new PartitionSpec(table, from).existing();
    Partition renamed =
        table.newPartition(new PartitionSpec(table, to).whole()).with(old.storage());
    isNew(renamed, false);
    table.partitions.remove(table.partitionName(old.values()));
    table.put(table.isExternal() ? renamed.at(old.location()) : renamed);
    if (!table.isExternal() && Files.exists(old.location())) {
      change.move(old.location(), renamed.location());
      change.prune(old.location().getParent(), table.location);
    }
  }
}
