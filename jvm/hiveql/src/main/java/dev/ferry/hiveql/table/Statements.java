package dev.ferry.hiveql.table;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.query.Queries;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.hadoop.hive.conf.HiveConf;

/** Runs the statements that make, change, fill and describe databases, tables and views. */
public final class Statements implements AutoCloseable {
  private final Store store;

  /** A null {@code warehouse} is the user's own. */
  public Statements(Engine engine, HiveConf conf, Path warehouse) {
    store = new Store(engine, conf, warehouse);
  }

  public void add(TableFormat format) {
    store.formats.add(format);
  }

  public void requireDatabase(String name) {
    try {
      store.warehouse.requireDatabase(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Queries over these tables. What they read stays as it is until {@link #endStatement}. */
  public Queries queries() {
    return store.queries;
  }

  /**
   * A table of plain files, which stays as it is until {@link #endStatement}. Null if there is none
   * by that NAME or DATABASE.NAME.
   */
  public Table readPlain(String written) throws IOException {
    TableName name = store.nameOf(written.toLowerCase(Locale.ROOT));
    return store.warehouse.read(name) == null ? null : store.requirePlain(name, "a bootstrap");
  }

  /** Gives {@code lines} what the statement prints. False if it is of another kind. */
  public boolean run(Node statement, Consumer<String> lines) {
    try {
      return change(statement) || show(statement, new Listing(lines, store.conf));
    } catch (IOException e) {
      throw FileFailures.refusal(e);
    } catch (Refusal e) {
      throw Refusal.of(statement, e);
    }
  }

  private boolean change(Node statement) throws IOException {
    switch (statement.kind()) {
      case "TOK_CREATEDATABASE" -> new Databases(store).create(statement);
      case "TOK_SWITCHDATABASE" -> new Databases(store).use(statement);
      case "TOK_DROPDATABASE" -> new Databases(store).drop(statement);
      case "TOK_ALTERDATABASE_PROPERTIES",
          "TOK_ALTERDATABASE_OWNER",
          "TOK_ALTERDATABASE_LOCATION" ->
          new Databases(store).alter(statement);
      case "TOK_CREATETABLE" -> new Creation(store, statement).run();
      case "TOK_CREATEVIEW" -> new Views(store).create(statement);
      case "TOK_ALTERTABLE", "TOK_ALTERVIEW" -> Alteration.run(store, statement);
      case "TOK_DROPTABLE", "TOK_DROPVIEW" -> new Removals(store).drop(statement);
      case "TOK_TRUNCATETABLE" -> new Removals(store).truncate(statement);
      case "TOK_LOAD" -> new Load(store, statement).run();
      // Nothing here uses statistics.
      case "TOK_ANALYZE" -> store.warehouse.require(store.nameOf(statement.child(0).child(0)));
      case "TOK_QUERY" -> {
        if (Queries.isSelect(statement)) {
          return false;
        }
        new Inserts(store).run(statement);
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private boolean show(Node statement, Listing out) throws IOException {
    Shows shows = new Shows(store, out);
    switch (statement.kind()) {
      case "TOK_SHOWDATABASES" -> shows.databases(statement);
      case "TOK_SHOWTABLES", "TOK_SHOWVIEWS" -> shows.tables(statement);
      case "TOK_SHOWCOLUMNS" -> shows.columns(statement);
      case "TOK_SHOWPARTITIONS" -> shows.partitions(statement);
      case "TOK_SHOW_TBLPROPERTIES" -> shows.properties(statement);
      case "TOK_SHOW_CREATETABLE" -> new ShowCreate(store, out).table(statement);
      case "TOK_SHOW_CREATEDATABASE" -> new ShowCreate(store, out).database(statement);
      case "TOK_DESCTABLE" -> new Descriptions(store, out).table(statement);
      case "TOK_DESCDATABASE" -> new Descriptions(store, out).database(statement);
      case "TOK_MSCK" -> new Repair(store, out).run(statement);
      default -> {
        return false;
      }
    }
    return true;
  }

  /** Lets other processes change what the statement read. */
  public void endStatement() {
    try {
      store.warehouse.endStatement();
    } catch (IOException e) {
      throw FileFailures.refusal(e);
    }
  }

  @Override
  public void close() {
    try {
      store.warehouse.close();
    } catch (IOException e) {
      throw FileFailures.refusal(e);
    }
  }
}
