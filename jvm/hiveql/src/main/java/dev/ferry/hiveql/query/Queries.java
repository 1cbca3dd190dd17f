package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/**
 * Translates HiveQL's queries to DuckDB's SQL. Hive types and evaluates the expressions, with the
 * functions in its registry, and DuckDB does the rest. What cannot run throws a {@link Refusal}.
 */
public final class Queries {
  /** Set to true, it makes GROUP BY sort its rows, so that few states are on the heap at once. */
  public static final String SORTS_GROUPS = "ferry.hive.groupby.sort";

  /** The session's word that it would run this statement again with {@link #SORTS_GROUPS}. */
  public static final String MAY_RUN_AGAIN = "ferry.hive.groupby.retry";

  /** Set to false, it leaves every operator and aggregate to Hive's classes. */
  private static final String NATIVE = "ferry.hive.native";

  private final Engine engine;
  private final Tables tables;
  private final HiveConf conf;

  /** {@code destination} is a TOK_DESTINATION or TOK_INSERT_INTO. */
  public record Insert(Node destination, Plan plan) {}

  public Queries(Engine engine, Tables tables, HiveConf conf) {
    this.engine = engine;
    this.tables = tables;
    this.conf = conf;
  }

  /** Whether a statement is a query that writes nothing. */
  public static boolean isSelect(Node statement) {
    List<Node> inserts = insertsOf(statement);
    return statement.is("TOK_QUERY")
        && inserts.size() == 1
        && inserts.get(0).child(0).contains(node -> node.is("TOK_TMP_FILE"));
  }

  private static List<Node> insertsOf(Node query) {
    return query.children().stream().filter(child -> child.is("TOK_INSERT")).toList();
  }

  /** A plain query, or that of a view or of CREATE TABLE AS. */
  public Plan select(Node query) {
    if (!query.is("TOK_QUERY")) {
      Context context = newContext(query);
      return new Plan(engine, context, Select.nested(query, context));
    }
    return plan(query, query.find("TOK_INSERT"));
  }

  /** Each of a TOK_QUERY's destinations, in order. The caller closes the plans. */
  public List<Insert> inserts(Node query) {
    List<Insert> inserts = new ArrayList<>();
    try {
      insertsOf(query)
          .forEach(insert -> inserts.add(new Insert(insert.child(0), plan(query, insert))));
    } catch (RuntimeException e) {
      inserts.forEach(insert -> insert.plan().close());
      throw e;
    }
    return inserts;
  }

  /** Types an expression over columns that keep their own names, as a macro's body needs. */
  public static ExprNodeDesc type(Node expression, List<Column> columns) {
    Map<String, Slot> slots = new LinkedHashMap<>();
    columns.forEach(
        column -> slots.put(column.name(), new Slot(column.name(), column.type(), null)));
    return Typing.check(expression.copy(), slots, false);
  }

  private Context newContext(Node query) {
    // A task's current_database() reads it there.
    conf.set("hive.current.database", tables.currentDatabase());
    return new Context(
        new Values(conf.getBoolean(NATIVE, true)), tables, conf, CostBased.takes(query, conf));
  }

  private Plan plan(Node query, Node insert) {
    Context context = newContext(query);
    try {
      return new Plan(engine, context, Select.outermost(query, insert, context));
    } catch (RuntimeException e) {
      context.values().shelf().close();
      throw e;
    }
  }
}
