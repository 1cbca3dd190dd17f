package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    boolean isCostBased,
    String database,
    Map<String, Definition> named,
    List<String> views,
    Scope outer) {

  /** A TOK_SUBQUERY of a WITH clause, with all of that clause's and what is around it. */
  record Definition(Node subquery, List<Node> clause, Context around) {
    /** It sees the others of its clause, but not itself, so no cycle can be followed. */
    Context context() {
      return around.with(clause.stream().filter(other -> !other.equals(subquery)).toList());
    }
  }

  Context(Values values, Tables tables, HiveConf conf, boolean isCostBased) {
    this(values, tables, conf, isCostBased, tables.currentDatabase(), Map.of(), List.of(), null);
  }

  /** {@code clause} may be null. */
  Context with(Node clause) {
    return clause == null ? this : with(clause.children());
  }

  private Context with(List<Node> subqueries) {
    Map<String, Definition> own = new HashMap<>();
    for (Node subquery : subqueries) {
      Node name = subquery.child(1);
      if (own.put(name.name(), new Definition(subquery, subqueries, this)) != null) {
        throw new Refusal(name, "Ambiguous table alias '" + name.name() + "'");
      }
    }
    named.forEach(own::putIfAbsent);
    return new Context(values, tables, conf, isCostBased, database, own, views, outer);
  }

  Context within(Scope scope) {
    return new Context(values, tables, conf, isCostBased, database, named, views, scope);
  }

  Context inView(String name, String itsDatabase, Node query) {
    List<String> path = new ArrayList<>(views);
    path.add(name);
    if (views.contains(name)) {
      throw new Refusal("Recursive view " + String.join(" -> ", path));
    }
    boolean stays = isCostBased && CostBased.takes(query, conf);
    return new Context(values, tables, conf, stays, itsDatabase, Map.of(), path, null);
  }

  Scope scopeOf(Relation relation) {
    return new Scope(relation.columns(), outer);
  }

  /** One of Hive's switches, which not every line has. */
  boolean isOn(String key, boolean otherwise) {
    return conf.getBoolean(key, otherwise);
  }
}
