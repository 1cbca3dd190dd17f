package dev.ferry.hiveql.session;

import dev.ferry.hiveql.session.Outcome.CommandFailure;
import dev.ferry.hiveql.session.Resources.Kind;
import dev.ferry.hiveql.session.Resources.Resource;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.table.Statements;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** CREATE and DROP FUNCTION. A permanent one is kept in ferry's catalog, with its jars. */
final class FunctionStatements {
  private final Command command;
  private final HiveConf conf;
  private final Resources resources;
  private final Functions functions;

  FunctionStatements(Command command, HiveConf conf, Resources resources, Functions functions) {
    this.command = command;
    this.conf = conf;
    this.resources = resources;
    this.functions = functions;
  }

  void create(Node statement, Statements tables) throws HiveException {
    String name = statement.child(0).name();
    String className = statement.child(1).string();
    List<Resource> own = new ArrayList<>();
    Node using = statement.find("TOK_RESOURCE_LIST");
    for (Node each : using == null ? List.<Node>of() : using.children()) {
      Kind kind = Kind.valueOf(each.child(0).kind().substring("TOK_".length()));
      own.addAll(resources.find(kind, each.child(1).string()));
    }
    if (statement.find("TOK_TEMPORARY") == null) {
      String whole = functions.qualified(name);
      tables.requireDatabase(whole.substring(0, whole.indexOf('.')));
      store(whole, className, own);
    } else if (name.contains(".")) {
      throw new Refusal(statement, "Temporary function cannot be created with a qualified name.");
    } else {
      functions.define(name, className, own);
    }
  }

  private void store(String name, String className, List<Resource> own) throws HiveException {
    if (functions.stored().contains(name)) {
      throw new CommandFailure("Function " + name + " already exists");
    }
    functions.define(name, className, own);
    functions.drop(name);
    // Without USING, Hive finds the class in the added jars, and so must a later run.
    String using =
        (own.isEmpty() ? resources.jars() : own)
            .stream().map(FunctionStatements::clauseFor).collect(Collectors.joining(", "));
    command.changeCatalog(
        ("CREATE FUNCTION " + identifier(name) + " AS " + literal(className))
            + (using.isEmpty() ? "" : " USING " + using));
  }

  private static String clauseFor(Resource each) {
    return each.kind()
        + " "
        + literal(each.path() + (each.kind() == Kind.JAR ? "" : "#" + each.name()));
  }

  private static String identifier(String qualified) {
    return "`" + qualified.replace("`", "``").replace(".", "`.`") + "`";
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  /** Also takes DROP TEMPORARY MACRO. */
  void drop(Node statement) throws HiveException {
    String name = statement.child(0).name();
    boolean temporary = statement.is("TOK_DROPMACRO") || statement.find("TOK_TEMPORARY") != null;
    String whole = functions.qualified(name);
    if (temporary && functions.isTemporary(name)) {
      functions.drop(name);
    } else if (!temporary && functions.stored().contains(whole)) {
      command.changeCatalog("DROP FUNCTION " + identifier(whole));
      functions.drop(whole);
    } else if (functions.isBuiltIn(name)) {
      throw new Refusal(statement, "Cannot drop native function " + name);
    } else if (statement.find("TOK_IFEXISTS") == null
        && !conf.getBoolean("hive.exec.drop.ignorenonexistent", true)) {
      throw new Refusal(statement, "Invalid function " + name);
    }
  }
}
