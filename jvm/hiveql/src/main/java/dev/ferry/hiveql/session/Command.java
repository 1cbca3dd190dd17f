package dev.ferry.hiveql.session;

import dev.ferry.hiveql.function.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** What the session asks of C, in native/cli/hive/driver.c. Only its own thread may ask. */
final class Command implements Engine {
  /** A request that failed, with the ferry_error that C had. */
  static final class Unserved extends RuntimeException {
    private final String status;
    private final String trace;

    private Unserved(String status, String message, String trace) {
      super(message);
      this.status = status;
      this.trace = trace;
    }

    /** A function's Java stack, unless it only refused its arguments. */
    String trace() {
      return status.equals("mismatch") ? "" : trace;
    }
  }

  private final UnaryOperator<List<String>> exchange;
  private final Thread owner = Thread.currentThread();

  Command(UnaryOperator<List<String>> exchange) {
    this.exchange = exchange;
  }

  boolean canAsk() {
    return Thread.currentThread() == owner;
  }

  private List<String> ask(String word, List<String> texts) {
    if (!canAsk()) {
      throw new IllegalStateException("only the session's thread may ask for " + word);
    }
    List<String> request = new ArrayList<>(List.of(word));
    request.addAll(texts);
    List<String> reply = exchange.apply(request);
    if (reply.get(0).equals("unserved")) {
      throw new Unserved(reply.get(1), reply.get(2), reply.get(3));
    }
    return reply.subList(1, reply.size());
  }

  private List<String> ask(String word, String... texts) {
    for (String text : texts) {
      if (text.indexOf('\0') >= 0) {
        throw new IllegalArgumentException("a name or path has a zero character");
      }
    }
    return ask(word, List.of(texts));
  }

  @Override
  public void run(String sql) {
    ask("run", sql);
  }

  @Override
  public List<List<String>> rows(String sql) {
    List<String> reply = ask("rows", sql);
    List<List<String>> rows = new ArrayList<>();
    int width = reply.isEmpty() ? 1 : Integer.parseInt(reply.get(0));
    for (int at = 1; at < reply.size(); at += width) {
      rows.add(reply.subList(at, at + width));
    }
    return rows;
  }

  @Override
  public long print(String sql) {
    return Long.parseLong(ask("print", sql).get(0));
  }

  @Override
  public void useOneThread(boolean one) {
    ask("threads", one ? "one" : "all");
  }

  /** Makes a class of this module a scalar or aggregate function of DuckDB's. */
  void addFunction(String name, String className) {
    ask("function", name, className);
  }

  /** Makes one known to ferry_scan and ferry_rows. */
  void addTable(String name, String className) {
    ask("table", name, className);
  }

  /** Writes to standard output. */
  void write(List<String> lines) {
    ask("write", lines);
  }

  /** Writes to standard error. */
  void say(String line) {
    ask("say", List.of(line));
  }

  /** The local copies of what a URI stands for. */
  List<String> fetch(String uri) {
    return ask("fetch", uri);
  }

  /** The names of the catalog's functions, which have no database if that is {@code default}. */
  List<String> storedFunctions() {
    return ask("stored");
  }

  /** Runs a CREATE or DROP FUNCTION of ferry's on the catalog. */
  void changeCatalog(String statement) {
    ask("change", statement);
  }

  /** A stored function's class, and then the kind, name and path of a copy of each resource. */
  List<String> extract(String function) {
    return ask("extract", function);
  }
}
