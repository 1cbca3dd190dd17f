package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.FileFormat;
import dev.ferry.hiveql.format.Layout;
import dev.ferry.hiveql.query.Plan;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Folders;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** CREATE TABLE, with columns, LIKE another or AS a query. */
final class Creation {
  private final Store store;
  private final Warehouse warehouse;
  private final Node statement;
  private final Table table = new Table();

  Creation(Store store, Node statement) {
    this.store = store;
    this.statement = statement;
    warehouse = store.warehouse;
    table.name = store.nameOf(statement.child(0));
    table.temporary = statement.find("KW_TEMPORARY") != null;
  }

  void run() throws IOException {
    Warehouse.checkName(table.name.table());
    warehouse.requireDatabase(table.name.database());
    // Asked twice, so that nothing waits for a writer of a table that is there already.
    if (isThere()) {
      return;
    }
    try (Change change = warehouse.change(table)) {
      if (isThere()) {
        return;
      }
      define();
      Node query = statement.find("TOK_QUERY");
      if (query == null) {
        complete();
        change.commit(() -> add(change));
      } else {
        try (Plan plan = store.queries.select(query)) {
          fill(plan, change);
        }
      }
    }
  }

  private boolean isThere() throws IOException {
    Table old = table.temporary ? warehouse.find(table.name) : warehouse.findLasting(table.name);
    boolean isThere = old != null && old.temporary == table.temporary;
    if (isThere && statement.find("TOK_IFNOTEXISTS") == null) {
      throw new Refusal("Table " + table.name + " already exists");
    }
    return isThere;
  }

  private void define() throws IOException {
    boolean isExternal = statement.find("KW_EXTERNAL") != null;
    table.storage = usualStorage(isExternal);
    if (Line.CURRENT != Line.V2_3) {
      table.properties.put("bucketing_version", "2");
    }
    for (Node clause : statement.children().subList(1, statement.size())) {
      take(clause);
    }
    table.storage = StorageClauses.apply(statement, table.storage);
    if (isExternal) {
      table.properties.put("EXTERNAL", "TRUE");
    }
    if (table.location == null) {
      table.location =
          table.temporary
              ? store.temporaryLocation()
              : warehouse
                  .requireDatabase(table.name.database())
                  .location()
                  .resolve(table.name.table());
    }
  }

  private Storage usualStorage(boolean isExternal) {
    String managed = store.conf.get("hive.default.fileformat.managed", "none");
    return StorageClauses.named(
            isExternal || managed.equalsIgnoreCase("none")
                ? store.conf.get("hive.default.fileformat", FileFormat.TEXTFILE.name())
                : managed)
        .storage();
  }

  private void take(Node clause) throws IOException {
    switch (clause.kind()) {
      case "TOK_LIKETABLE" -> {
        if (clause.size() > 0) {
          imitate(warehouse.require(store.nameOf(clause.child(0))));
        }
      }
      case "TOK_TABCOLLIST" -> {
        table.storage = table.storage.withColumns(Clauses.fields(clause));
        table.required.addAll(Clauses.required(clause));
      }
      case "TOK_TABLEPARTCOLS" -> {
        table.partitionColumns = Clauses.fields(clause);
        table.required.addAll(Clauses.required(clause));
      }
      case "TOK_TABLECOMMENT" -> table.properties.put("comment", clause.child(0).string());
      case "TOK_ALTERTABLE_BUCKETS" -> table.buckets = Clauses.buckets(clause);
      case "TOK_TABLELOCATION" -> table.location = Clauses.path(clause.child(0));
      case "TOK_TABLEPROPERTIES" -> table.properties.putAll(Clauses.properties(clause));
      case "TOK_TABLESKEWED" -> {
        // Otherwise it is a hint.
        if (clause.find("TOK_STOREDASDIRS") != null) {
          throw Refusal.unsupported(clause, "STORED AS DIRECTORIES");
        }
      }
      case "KW_TRANSACTIONAL" -> table.properties.put("transactional", "true");
      case "TOK_TABLEPARTCOLNAMES", "TOK_TABLEPARTCOLSBYSPEC" ->
          throw Refusal.unsupported(clause, "partition columns without types");
      case "TOK_LIKEFILE" -> throw Refusal.unsupported(clause, "CREATE TABLE LIKE FILE");
      default -> {}
    }
  }

  private void imitate(Table model) {
    table.storage =
        model.view == null ? model.storage : table.storage.withColumns(model.storage.columns());
    table.partitionColumns = model.partitionColumns;
    table.buckets = model.buckets;
    for (Map.Entry<String, String> property : model.properties.entrySet()) {
      // Hive copies those that the SerDe declares.
      if (property.getKey().matches("(avro|orc|parquet|serialization)\\..*|bucketing_version")) {
        table.properties.put(property.getKey(), property.getValue());
      }
    }
  }

  private void complete() throws IOException {
    TableFormat format = store.formatOf(table);
    if (format != null) {
      format.create(table, statement.find("TOK_QUERY") != null);
    } else {
      Layout layout = new Layout(table, table.storage, store.conf);
      layout.checkClasses();
      table.storage = table.storage.withColumns(layout.columns());
    }
    Clauses.check(table);
  }

  private void add(Change change) throws IOException {
    change.makeFolder(table.location);
    change.put(table);
  }

  private void fill(Plan plan, Change change) throws IOException {
    if (!table.storage.columns().isEmpty()) {
      throw new Refusal("CREATE-TABLE-AS-SELECT cannot specify the list of columns");
    }
    if (!Folders.visible(table.location).isEmpty()) {
      throw new Refusal(
          "CREATE-TABLE-AS-SELECT needs an empty folder, and " + table.location + " is not");
    }
    List<Field> fields = new ArrayList<>();
    for (Column column : plan.columns()) {
      String type = column.type().getTypeName();
      if (type.matches("(.*[<,:])?void([>,].*)?")) {
        throw new Refusal(
            "CREATE-TABLE-AS-SELECT creates a VOID type, please use CAST to specify the type of "
                + column.name());
      }
      fields.add(new Field(column.name(), type, null));
    }
    List<String> names = Field.names(fields);
    List<String> partitioning = Field.names(table.partitionColumns);
    if (!names.containsAll(partitioning)) {
      throw new Refusal("the query does not give every partition column: " + partitioning);
    }
    fields.removeIf(field -> partitioning.contains(field.name()));
    table.storage = table.storage.withColumns(fields);
    complete();
    List<Integer> positions = new ArrayList<>();
    // A format may have chosen the partition's columns, and a SerDe other names for the rest.
    List<String> levels = Field.names(table.partitionColumns);
    for (int i = 0; i < names.size(); i++) {
      if (!levels.contains(names.get(i))) {
        positions.add(i);
      }
    }
    levels.forEach(name -> positions.add(names.indexOf(name)));
    Change.Steps write =
        new TableInsert(store, table, List.of(), true).stage(plan, positions, change);
    change.commit(
        () -> {
          write.take();
          add(change);
        });
  }
}
