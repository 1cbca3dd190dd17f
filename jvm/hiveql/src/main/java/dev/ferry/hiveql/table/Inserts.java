package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.FileFormat;
import dev.ferry.hiveql.format.Layout;
import dev.ferry.hiveql.query.Plan;
import dev.ferry.hiveql.query.Queries.Insert;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** One statement's INSERTs. They all read the old data, and take effect together or not at all. */
final class Inserts {
  private final Store store;
  private final Map<TableName, Table> tables = new LinkedHashMap<>();
  private final Set<Object> targets = new HashSet<>();

  Inserts(Store store) {
    this.store = store;
  }

  void run(Node query) throws IOException {
    List<Insert> inserts = List.of();
    try (Change change = store.warehouse.change(claims(query))) {
      inserts = store.queries.inserts(query);
      List<Change.Steps> steps = new ArrayList<>();
      for (Insert insert : inserts) {
        Node target = insert.destination().child(0);
        try {
          steps.add(
              target.is("TOK_DIR")
                  ? toFolder(target, insert.plan(), change)
                  : toTable(insert.destination(), insert.plan(), inserts.size() > 1, change));
        } catch (Refusal e) {
          throw Refusal.of(target, e);
        }
      }
      change.commit(
          () -> {
            for (Change.Steps each : steps) {
              each.take();
            }
            for (Table table : tables.values()) {
              if (table.isPartitioned()) {
                change.put(table);
              }
            }
          });
    } finally {
      inserts.forEach(insert -> insert.plan().close());
    }
  }

  private List<Object> claims(Node query) {
    List<Object> claims = new ArrayList<>();
    for (Node insert : query.children()) {
      if (insert.is("TOK_INSERT")) {
        Node target = insert.child(0).child(0);
        if (target.find("TOK_TMP_FILE") != null) {
          throw Refusal.unsupported(insert, "a SELECT without INSERT among several from one FROM");
        }
        if (target.is("TOK_DIR")) {
          claims.add(Clauses.path(target.child(0)));
        } else if (!store.warehouse.isTemporary(store.nameOf(target.child(0)))) {
          claims.add(store.nameOf(target.child(0)));
        }
      }
    }
    return claims;
  }

  private Change.Steps toTable(Node destination, Plan plan, boolean isOneOfSeveral, Change change)
      throws IOException {
    Node target = destination.child(0);
    TableName name = store.nameOf(target.child(0));
    if (!tables.containsKey(name)) {
      tables.put(
          name,
          isOneOfSeveral
              ? store.requirePlain(name, "several INSERTs from one FROM")
              : store.requireTable(name, "INSERT"));
    }
    Table table = tables.get(name);
    List<String> fixed = new PartitionSpec(table, target.find("TOK_PARTSPEC")).fixed();
    boolean isStatic = fixed.size() == table.partitionColumns.size();
    if (!isStatic && !store.conf.getBoolean("hive.exec.dynamic.partition", true)) {
      throw new Refusal("Dynamic partition is disabled. SET hive.exec.dynamic.partition=true");
    }
    if (destination.find("TOK_IFNOTEXISTS") != null) {
      store.requirePlain(name, "INSERT ... IF NOT EXISTS");
      if (!isStatic) {
        throw new Refusal("Dynamic partitions do not support IF NOT EXISTS");
      }
      if (table.partitions.containsKey(table.partitionName(fixed))) {
        return () -> {};
      }
    }
    TableInsert insert = new TableInsert(store, table, fixed, !destination.is("TOK_INSERT_INTO"));
    if (!targets.add(List.of(name, fixed)) && insert.overwrite()) {
      throw new Refusal("The same output cannot be present multiple times: " + name);
    }
    return insert.stage(plan, positions(insert, destination.find("TOK_TABCOLNAME"), plan), change);
  }

  private static List<Integer> positions(TableInsert insert, Node list, Plan plan) {
    if (list == null) {
      return all(plan);
    }
    List<String> named = list.children().stream().map(Node::name).toList();
    List<String> given = Field.names(insert.table().givenColumns(insert.fixed().size()));
    for (String name : named) {
      if (!given.contains(name)) {
        throw new Refusal("INSERT names " + name + ", which is no column that it can set");
      }
      if (named.indexOf(name) != named.lastIndexOf(name)) {
        throw new Refusal("INSERT names " + name + " twice");
      }
    }
    for (String name : given.subList(insert.table().storage.columns().size(), given.size())) {
      if (!named.contains(name)) {
        throw new Refusal("INSERT does not name the partition column " + name);
      }
    }
    if (named.size() != plan.columns().size()) {
      throw insert.mismatch(named.size(), plan.columns().size());
    }
    return given.stream().map(named::indexOf).toList();
  }

  private static List<Integer> all(Plan plan) {
    return IntStream.range(0, plan.columns().size()).boxed().toList();
  }

  /** A folder is written as a table that is stored nowhere. */
  private Change.Steps toFolder(Node target, Plan plan, Change change) throws IOException {
    Table table = new Table();
    table.name = new TableName("default", "directory");
    table.location = Clauses.path(target.child(0));
    if (!targets.add(table.location)) {
      throw new Refusal("The same output cannot be present multiple times: " + table.location);
    }
    store.warehouse.checkMayWipe(table.location);
    List<Field> fields = new ArrayList<>();
    for (Column column : plan.columns()) {
      fields.add(new Field("_col" + fields.size(), column.type().getTypeName(), null));
    }
    table.storage = StorageClauses.apply(target, FileFormat.TEXTFILE.storage().withColumns(fields));
    table.storage =
        table.storage.withColumns(new Layout(table, table.storage, store.conf).columns());
    return new TableInsert(store, table, List.of(), true).stage(plan, all(plan), change);
  }
}
