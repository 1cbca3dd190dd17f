package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.conf.HiveConf;

/**
 * What surrounds one query of a statement.
 *
 * @param named the queries of WITH clauses
 * @param views those being expanded, from the outermost
 * @param outer what a correlated subquery sees, or null
 */
record Context(
    Values values,
    Tables tables,
    HiveConf conf,
    String database,
    Map<String, Definition> named,
    List<String> views,
    Scope outer) {

  /** A TOK_SUBQUERY of a WITH clause, and what it sees. */
  record Definition(Node subquery, Context context) {}

  Context(Values values, Tables tables, HiveConf conf) {
    this(values, tables, conf, tables.currentDatabase(), Map.of(), List.of(), null);
  }

  /** {@code clause} may be null. */
  Context with(Node clause) {
    Context context = this;
    Set<String> seen = new HashSet<>();
    for (Node subquery : clause == null ? List.<Node>of() : clause.children()) {
      if (!seen.add(subquery.child(1).name())) {
        throw new Refusal(
            subquery.child(1), "Ambiguous table alias '" + subquery.child(1).name() + "'");
      }
      Map<String, Definition> more = new HashMap<>(context.named);
      more.put(subquery.child(1).name(), new Definition(subquery, context));
      context = new Context(values, tables, conf, database, more, views, outer);
    }
    return context;
  }

  Context within(Scope scope) {
    return new Context(values, tables, conf, database, named, views, scope);
  }

  Context inView(String name, String itsDatabase, Node where) {
    List<String> path = new ArrayList<>(views);
    path.add(name);
    if (views.contains(name)) {
      throw new Refusal(where, "Recursive view " + String.join(" -> ", path));
    }
    return new Context(values, tables, conf, itsDatabase, Map.of(), path, null);
  }

  Scope scopeOf(Relation relation) {
    return new Scope(relation.columns(), outer);
  }

  /** One of Hive's switches, which not every line has. */
  boolean isOn(String key, boolean otherwise) {
    return conf.getBoolean(key, otherwise);
  }
}
