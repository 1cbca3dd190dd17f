package dev.ferry.hiveql.session;

import dev.ferry.hiveql.format.TableCalls;
import dev.ferry.hiveql.function.Calls;
import dev.ferry.hiveql.function.Crowding;
import dev.ferry.hiveql.hudi.Export;
import dev.ferry.hiveql.hudi.HudiTables;
import dev.ferry.hiveql.hudi.UsingClause;
import dev.ferry.hiveql.query.Plan;
import dev.ferry.hiveql.query.Queries;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.table.Statements;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Parses a statement, and hands it to the part that runs its kind. */
final class Dispatch {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{[^}$\\s]+}");

  private final Command command;
  private final HiveConf conf;
  private final Functions functions;
  private final FunctionStatements definitions;
  private final Statements tables;
  final Export export;
  private boolean isHeaderDue;

  Dispatch(Command command, SessionState state, Resources resources, Path warehouse) {
    this.command = command;
    conf = state.getConf();
    functions = Functions.install(command, state, resources);
    definitions = new FunctionStatements(command, conf, resources, functions);
    Calls.FUNCTIONS.forEach(command::addFunction);
    Calls.TABLES.forEach(command::addTable);
    TableCalls.CLASSES.forEach(command::addTable);
    tables = new Statements(command, conf, warehouse);
    tables.add(
        new HudiTables(
            command, conf, () -> resources.jars().stream().map(Resources.Resource::path).toList()));
    export = new Export(tables, command, conf);
  }

  /** Gives the number of rows that it printed. */
  long run(String text) {
    functions.beginStatement();
    Node statement = parse(text);
    isHeaderDue = conf.getBoolean("hive.cli.print.header", false);
    // One branch of a union may be printed before another is grouped.
    boolean isRepeatable =
        !Queries.isSelect(statement) || !statement.contains(node -> node.is("TOK_UNIONALL"));
    try {
      return runWith(Queries.MAY_RUN_AGAIN, isRepeatable, statement, text);
    } catch (RuntimeException e) {
      if (!Crowding.hasStopped()) {
        throw e;
      }
      command.say(
          "warning: the groups do not fit in the Java heap, so the statement starts again and sorts them");
      return runWith(Queries.SORTS_GROUPS, true, statement, text);
    }
  }

  private long runWith(String key, boolean value, Node statement, String text) {
    conf.setBoolean(key, value);
    try {
      List<String> lines = new ArrayList<>();
      if (tables.run(statement, lines::add) || runOwn(statement, lines)) {
        command.write(lines);
        return lines.size();
      }
      if (Queries.isSelect(statement)) {
        return select(statement);
      }
      throw Unsupported.refusal(statement, text);
    } catch (HiveException e) {
      throw Refusal.of(statement, e);
    } finally {
      conf.unset(key);
      command.useOneThread(false);
      tables.endStatement();
    }
  }

  private Node parse(String text) {
    try {
      return Node.parse(UsingClause.rewrite(text), conf);
    } catch (Refusal e) {
      // Hive leaves such a variable as it is, and its parser then speaks of a dollar sign.
      Matcher unset = VARIABLE.matcher(text);
      throw unset.find()
          ? new Refusal(e.line(), e.getMessage() + "; " + unset.group() + " is not set", e)
          : e;
    }
  }

  private boolean runOwn(Node statement, List<String> lines) throws HiveException {
    switch (statement.kind()) {
      case "TOK_CREATEFUNCTION" -> definitions.create(statement, tables);
      case "TOK_DROPFUNCTION", "TOK_DROPMACRO" -> definitions.drop(statement);
      case "TOK_RELOADFUNCTION", "TOK_RELOADFUNCTIONS" -> functions.forgetStored();
      case "TOK_CREATEMACRO" -> Macros.create(statement, functions);
      case "TOK_SHOWFUNCTIONS" -> lines.addAll(FunctionListings.show(statement, functions));
      case "TOK_DESCFUNCTION" -> lines.addAll(FunctionListings.describe(statement, functions));
      default -> {
        return false;
      }
    }
    return true;
  }

  private long select(Node query) {
    try (Plan plan = tables.queries().select(query)) {
      if (isHeaderDue) {
        isHeaderDue = false;
        command.write(List.of(String.join("\t", plan.header())));
      }
      return command.print(plan.lines());
    }
  }

  void close() {
    tables.close();
  }
}
