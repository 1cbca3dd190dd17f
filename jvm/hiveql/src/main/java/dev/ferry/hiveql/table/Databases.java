package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Database;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import dev.ferry.hiveql.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.session.SessionState;

/** CREATE, ALTER and DROP DATABASE, and USE. */
final class Databases {
  private final Store store;
  private final Warehouse warehouse;

  Databases(Store store) {
    this.store = store;
    warehouse = store.warehouse;
  }

  void use(Node statement) throws IOException {
    String name = warehouse.requireDatabase(statement.child(0).name()).name();
    SessionState.get().setCurrentDatabase(name);
  }

  void create(Node statement) throws IOException {
    String name = statement.child(0).name();
    Warehouse.checkName(name);
    Node location = statement.find("TOK_DATABASELOCATION");
    Node comment = statement.find("TOK_DATABASECOMMENT");
    if (statement.find("TOK_DATABASE_MANAGEDLOCATION", "TOK_DATACONNECTOR") != null) {
      throw Refusal.unsupported(statement, "MANAGEDLOCATION and remote databases");
    }
    Database database =
        new Database(
            name,
            comment == null ? null : comment.child(0).string(),
            location == null
                ? warehouse.root().resolve(name + ".db")
                : Clauses.path(location.child(0)),
            System.getProperty("user.name"),
            Clauses.properties(statement.find("TOK_DATABASEPROPERTIES")));
    boolean mayExist = statement.find("TOK_IFNOTEXISTS") != null;
    if (mayExist && warehouse.database(name) != null) {
      return;
    }
    try (Change change = warehouse.change(List.of(name))) {
      change.commit(
          () -> {
            if (warehouse.database(name) == null) {
              change.makeFolder(database.location());
              change.put(database);
            } else if (!mayExist) {
              throw new Refusal("Database " + name + " already exists");
            }
          });
    }
  }

  void alter(Node statement) throws IOException {
    String name = statement.child(0).name();
    try (Change change = warehouse.change(List.of(name))) {
      Database old = warehouse.requireDatabase(name);
      Map<String, String> properties = new LinkedHashMap<>(old.properties());
      properties.putAll(Clauses.properties(statement.find("TOK_DATABASEPROPERTIES")));
      Node value = statement.child(1);
      Path location =
          statement.is("TOK_ALTERDATABASE_LOCATION") ? Clauses.path(value) : old.location();
      String owner = statement.is("TOK_ALTERDATABASE_OWNER") ? value.child(0).name() : old.owner();
      change.commit(
          () -> change.put(new Database(name, old.comment(), location, owner, properties)));
    }
  }

  void drop(Node statement) throws IOException {
    String name = statement.child(0).name();
    if (name.equals(Database.DEFAULT)) {
      throw new Refusal("Can not drop default database");
    }
    if (statement.find("TOK_IFEXISTS") != null && warehouse.database(name) == null) {
      return;
    }
    List<TableName> names = tablesOf(name);
    if (!names.isEmpty() && statement.find("TOK_CASCADE") == null) {
      throw new Refusal("Database " + name + " is not empty. CASCADE drops its tables too");
    }
    List<Object> claimed = new ArrayList<>(names);
    claimed.add(name);
    try (Change change = warehouse.change(claimed)) {
      change.commit(() -> drop(name, names, change));
    }
  }

  private List<TableName> tablesOf(String database) throws IOException {
    return warehouse.tables(database).stream().map(name -> new TableName(database, name)).toList();
  }

  private void drop(String name, List<TableName> tables, Change change) throws IOException {
    if (!tablesOf(name).equals(tables)) {
      throw new Refusal("another process has just changed the tables of " + name);
    }
    Database database = warehouse.requireDatabase(name);
    List<Table> dropped = new ArrayList<>();
    for (TableName each : tables) {
      Table found = warehouse.require(each);
      dropped.add(found);
      if (found.temporary && warehouse.findLasting(each) != null) {
        dropped.add(warehouse.findLasting(each));
      }
    }
    for (Table table : dropped) {
      new Removals(store).remove(table, change);
    }
    change.remove(database);
    // What external tables left there stays.
    change.prune(database.location(), database.location().getParent());
  }
}
