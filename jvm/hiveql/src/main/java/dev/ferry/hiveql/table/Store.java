package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.TableReader;
import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.query.Queries;
import dev.ferry.hiveql.query.Source;
import dev.ferry.hiveql.query.Tables;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import dev.ferry.hiveql.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;

/** What every statement about tables works with, and where queries find them. */
final class Store implements Tables {
  /** A shorter wait for another process goes unmentioned. */
  private static final long QUIET_NANOS = 1_000_000_000;

  final Engine engine;
  final HiveConf conf;
  final Warehouse warehouse;
  final Queries queries;
  final List<TableFormat> formats = new ArrayList<>();

  /** The tables and views that queries have asked for, through other views too. */
  final Set<TableName> found = new HashSet<>();

  private int temporaryCount;

  Store(Engine engine, HiveConf conf, Path folder) {
    this.engine = engine;
    this.conf = conf;
    warehouse = new Warehouse(folder, Wait::new);
    queries = new Queries(engine, this, conf);
  }

  private final class Wait implements Runnable {
    private final String what;
    private final long began = System.nanoTime();
    private boolean hasTold;

    Wait(String what) {
      this.what = what;
    }

    @Override
    public void run() {
      if (!hasTold && System.nanoTime() - began > QUIET_NANOS) {
        hasTold = true;
        System.err.println("ferry: waiting for another process that uses " + what);
      }
      // It throws after Ctrl-C.
      engine.run("SELECT 1");
    }
  }

  @Override
  public String currentDatabase() {
    return SessionState.get().getCurrentDatabase();
  }

  /** In the command's scratch folder, which goes with it even if it is killed. */
  Path temporaryLocation() {
    String scratch = engine.rows("SELECT current_setting('temp_directory')").get(0).get(0);
    return Path.of(scratch, "table-" + temporaryCount++);
  }

  /** Of a TOK_TABNAME. */
  TableName nameOf(Node name) {
    String table = name.last().name();
    if (name.size() > 2) {
      throw Refusal.unsupported(name, "a table's name of three parts");
    }
    if (name.size() == 2) {
      return new TableName(name.child(0).name(), table);
    }
    // SHOW CREATE TABLE puts both parts in one pair of backticks.
    return nameOf(table);
  }

  TableName nameOf(String table) {
    int dot = table.indexOf('.');
    return dot < 0
        ? new TableName(currentDatabase(), table)
        : new TableName(table.substring(0, dot), table.substring(dot + 1));
  }

  /** Null for a table of plain files. */
  TableFormat formatOf(Table table) {
    return table.view != null
        ? null
        : formats.stream().filter(format -> format.owns(table)).findFirst().orElse(null);
  }

  /** With the columns that its format has now. */
  Table current(Table table) throws IOException {
    if (formatOf(table) != null) {
      formatOf(table).refresh(table);
    }
    return table;
  }

  /** Refuses a view, and a table whose files are its format's business. */
  Table requirePlain(TableName name, String statement) throws IOException {
    Table table = requireTable(name, statement);
    if (formatOf(table) != null) {
      throw new Refusal(
          "ferry hive does not support %s on the %s table %s"
              .formatted(statement, formatOf(table).name(), name));
    }
    return table;
  }

  Table requireTable(TableName name, String statement) throws IOException {
    Table table = warehouse.require(name);
    if (table.view != null) {
      throw new Refusal(name + " is a view, and " + statement + " needs a table");
    }
    return current(table);
  }

  @Override
  public Source find(String database, String name) {
    try {
      Table table = warehouse.read(new TableName(database, name));
      if (table == null) {
        return null;
      }
      found.add(table.name);
      return formatOf(table) != null ? formatOf(table).source(current(table)) : new Stored(table);
    } catch (IOException e) {
      throw FileFailures.refusal(e);
    }
  }

  private final class Stored implements Source {
    private final Table table;

    Stored(Table table) {
      this.table = table;
    }

    @Override
    public List<Column> columns() {
      return Field.columns(table.allColumns());
    }

    @Override
    public int partitionColumnCount() {
      return table.partitionColumns.size();
    }

    @Override
    public View view() {
      Table.View view = table.view;
      return view == null ? null : new View(view.query(), view.database(), view.selected());
    }

    @Override
    public String sql(Predicate<List<Object>> wanted, Shelf shelf) {
      return sql(wanted, shelf, false);
    }

    @Override
    public String sqlWithFileName(Predicate<List<Object>> wanted, Shelf shelf) {
      return sql(wanted, shelf, true);
    }

    private String sql(Predicate<List<Object>> wanted, Shelf shelf, boolean namesFiles) {
      try {
        return new TableReader(table, namesFiles, engine, conf).sql(wanted, shelf);
      } catch (IOException e) {
        throw FileFailures.refusal(e);
      }
    }
  }
}
