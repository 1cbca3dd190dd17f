package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Folders;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.common.FileUtils;

/** MSCK, which compares a table's partitions with its folders. */
final class Repair {
  private static final String VALIDATION = "hive.msck.path.validation";

  private final Store store;
  private final Listing out;
  private final Map<String, Partition> found = new TreeMap<>();
  private Table table;

  Repair(Store store, Listing out) {
    this.store = store;
    this.out = out;
  }

  void run(Node statement) throws IOException {
    Node named = statement.find("TOK_TABNAME");
    if (named == null || statement.contains(node -> node.is("TOK_PARTSPEC"))) {
      throw Refusal.unsupported(statement, "MSCK of anything but one whole table");
    }
    TableName name = store.nameOf(named);
    boolean repairs = statement.find("KW_REPAIR") != null;
    try (Change change = store.warehouse.change(name)) {
      table = store.requirePlain(name, "MSCK");
      if (!table.isPartitioned()) {
        return;
      }
      search(table.location, List.of());
      Set<Path> known =
          table.partitions.values().stream().map(Partition::location).collect(Collectors.toSet());
      found.keySet().removeAll(table.partitions.keySet());
      found.values().removeIf(partition -> known.contains(partition.location()));
      List<String> lost =
          table.partitions.keySet().stream()
              .filter(key -> Files.notExists(table.partitions.get(key).location()))
              .toList();
      boolean adds = repairs && statement.find("KW_DROP") == null;
      boolean drops = repairs && statement.find("KW_DROP", "KW_SYNC") != null;
      if (adds) {
        table.partitions.putAll(found);
      }
      if (drops) {
        table.partitions.keySet().removeAll(Set.copyOf(lost));
      }
      change.commit(() -> change.put(table));
      report("Partitions not in metastore:", found.keySet());
      report("Partitions missing from filesystem:", lost);
      for (String key : adds ? found.keySet() : Set.<String>of()) {
        out.row("Repair: Added partition to metastore " + name.table() + ":" + key);
      }
      for (String key : drops ? lost : List.<String>of()) {
        out.row("Repair: Dropped partition from metastore " + name + ":" + key);
      }
    }
  }

  private void report(String label, Collection<String> keys) {
    if (!keys.isEmpty()) {
      String prefix = "\t" + table.name.table() + ":";
      out.row(label + prefix + String.join(prefix, keys));
    }
  }

  private void search(Path folder, List<String> values) throws IOException {
    if (values.size() == table.partitionColumns.size()) {
      found.put(table.partitionName(values), table.newPartition(values).at(folder));
      return;
    }
    Field column = table.partitionColumns.get(values.size());
    for (Path entry : Folders.entries(folder)) {
      String[] parts = entry.getFileName().toString().split("=", 2);
      boolean isLevel =
          parts.length == 2
              && !parts[1].isEmpty()
              && FileUtils.unescapePathName(parts[0]).equalsIgnoreCase(column.name());
      if (isLevel && Files.isDirectory(entry)) {
        List<String> deeper = new ArrayList<>(values);
        deeper.add(FileUtils.unescapePathName(parts[1]));
        search(entry, deeper);
      } else if (!Folders.isHidden(entry) && store.conf.get(VALIDATION, "throw").equals("throw")) {
        throw new Refusal(
            "%s is no folder named %s=VALUE. SET %s=skip leaves it out"
                .formatted(entry, column.name(), VALIDATION));
      }
    }
  }
}
