package dev.ferry.hiveql.hudi;

import dev.ferry.hiveql.format.TableReader;
import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.table.Statements;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hive.conf.HiveConf;

/** Shows one table to native/cli/bootstrap/hive.c. It stays as it is until the session ends. */
public final class Export {
  private final Statements statements;
  private final Engine engine;
  private final HiveConf conf;
  private final Shelf shelf = new Shelf();
  private Table table;
  private Map<String, Partition> partitions;

  public Export(Statements statements, Engine engine, HiveConf conf) {
    this.statements = statements;
    this.engine = engine;
    this.conf = conf;
  }

  /** The order is "open" and a name, or later "rows" and the paths of partitions. */
  public List<String> answer(List<String> order) {
    try {
      return order.get(0).equals("open")
          ? open(order.get(1))
          : List.of(query(Set.copyOf(order.subList(1, order.size()))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Gives facts, each as its kind and a text. */
  private List<String> open(String name) throws IOException {
    table = statements.readPlain(name);
    if (table == null) {
      throw new Refusal(name + " is no file or folder, and no table of the warehouse");
    }
    partitions = new TreeMap<>(table.partitions);
    List<String> facts = new ArrayList<>(List.of("folder", table.location.toString()));
    if (!table.isExternal()) {
      Collections.addAll(facts, "managed", "");
    }
    table.allColumns().forEach(each -> Collections.addAll(facts, "column", each.name()));
    table.partitionColumns.forEach(each -> Collections.addAll(facts, "level", each.name()));
    for (String path : table.isPartitioned() ? partitions.keySet() : Set.of("")) {
      Collections.addAll(facts, "partition", path);
      Path folder = path.isEmpty() ? table.location : partitions.get(path).location();
      TableReader.filesIn(folder)
          .forEach(file -> Collections.addAll(facts, "file", file.toString()));
    }
    return facts;
  }

  private String query(Set<String> paths) throws IOException {
    table.partitions.putAll(partitions);
    table.partitions.keySet().retainAll(paths);
    List<String> carriers = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (Column column : Field.columns(table.allColumns())) {
      String natural = new Natural(column).of("q.c" + carriers.size(), true);
      boolean isLevel = carriers.size() >= table.storage.columns().size();
      if (isLevel && Natural.storedType(column.type()).equals("string")) {
        // Hive shows this name where it means NULL.
        natural = "nullif(%s, '%s')".formatted(natural, Partition.DEFAULT);
      }
      values.add(natural + " AS " + Natural.identifier(column.name()));
      carriers.add("c" + carriers.size());
    }
    return "SELECT %s FROM (%s) AS q(%s) WHERE %s"
        .formatted(
            String.join(", ", values),
            new TableReader(table, false, engine, conf).sql(each -> true, shelf),
            String.join(", ", carriers),
            !paths.isEmpty());
  }
}
