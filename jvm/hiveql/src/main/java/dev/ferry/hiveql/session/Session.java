package dev.ferry.hiveql.session;

import dev.ferry.hive.HostedSession;
import dev.ferry.hiveql.session.Outcome.CommandFailure;
import dev.ferry.hiveql.syntax.Refusal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;

/** One run of the command. Like Hive's CliDriver, it takes what is not for the parser itself. */
final class Session {
  private final Command command;
  private final Launch launch;
  private final SessionState state;
  private final Variables variables;
  private final Resources resources;
  private Dispatch dispatch;

  Session(Command command, Launch launch) {
    this.command = command;
    this.launch = launch;
    state = HostedSession.start(new HiveConf(), System.getProperty("user.name"));
    variables = new Variables(state, launch);
    resources = new Resources(command, state.getConf());
  }

  /** If it fails, the session must still be closed. */
  void begin() {
    String warehouse = launch.flags().get("warehouse");
    dispatch =
        new Dispatch(command, state, resources, warehouse == null ? null : Path.of(warehouse));
    String database = launch.flags().get("database");
    if (database != null) {
      dispatch.run("USE `" + database.replace("`", "``") + "`");
    }
  }

  Outcome run(String statement) {
    try {
      return runCommand(statement.strip());
    } catch (RuntimeException | LinkageError e) {
      if (!state.getConf().getBoolean("hive.cli.errors.ignore", false)) {
        throw e;
      }
      return Outcome.of(e).ignored();
    }
  }

  List<String> export(List<String> order) {
    return dispatch.export.answer(order);
  }

  private Outcome runCommand(String statement) {
    if (statement.isEmpty()) {
      return Outcome.DONE;
    }
    if (launch.flags().containsKey("verbose")) {
      command.write(List.of(statement));
    }
    String[] parts = statement.split("\\s+", 2);
    String word = parts[0].toUpperCase(Locale.ROOT);
    String rest = parts.length > 1 ? parts[1] : "";
    if (word.startsWith("!")) {
      throw new Refusal("ferry hive does not support shell commands after !");
    }
    if (rest.isEmpty() && (word.equals("QUIT") || word.equals("EXIT"))) {
      return Outcome.QUIT;
    }
    if (isForParser(word, rest)) {
      runTimed(variables.substituted(statement));
      return Outcome.DONE;
    }
    switch (word) {
      case "SOURCE" -> {
        return Outcome.source(sourced(variables.substituted(rest)));
      }
      case "SET" -> command.write(variables.set(rest, this::inform));
      case "RESET" -> variables.reset(rest);
      case "ADD" -> inform("Added resources: " + resources.add(variables.substituted(rest)));
      case "DELETE" -> resources.delete(variables.substituted(rest));
      case "LIST" -> command.write(resources.list(variables.substituted(rest)));
      default -> throw new Refusal("ferry hive does not support " + word);
    }
    return Outcome.DONE;
  }

  private static boolean isForParser(String word, String rest) {
    return switch (word) {
      case "SET" -> rest.matches("(?is)(ROLE|AUTOCOMMIT)\\s+[^=\\s].*");
      case "DELETE" -> rest.matches("(?is)FROM\\b.*");
      case "SOURCE", "RESET", "ADD", "LIST", "DFS", "COMPILE" -> false;
      default -> true;
    };
  }

  private static String sourced(String file) {
    if (!Files.isReadable(Path.of(file)) || Files.isDirectory(Path.of(file))) {
      throw new CommandFailure("SOURCE needs a file that can be read, and '" + file + "' is none");
    }
    return file;
  }

  private void runTimed(String statement) {
    long began = System.nanoTime();
    HostedSession.beginQuery();
    long rows = dispatch.run(statement);
    long millis = (System.nanoTime() - began) / 1_000_000;
    inform(
        ("OK\nTime taken: " + millis / 1000.0 + " seconds")
            + (rows > 0 ? ", Fetched: " + rows + " row(s)" : ""));
  }

  private void inform(String text) {
    if (!state.getIsSilent()) {
      command.say(text);
    }
  }

  void close() {
    try (resources) {
      if (dispatch != null) {
        dispatch.close();
      }
    }
  }
}
