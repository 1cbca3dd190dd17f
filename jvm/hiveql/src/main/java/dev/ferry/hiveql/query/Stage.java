package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import java.util.List;
import java.util.function.Predicate;

/** A query's rows after some of its clauses, and what names then mean. */
record Stage(Relation relation, Scope scope) {
  /** Adds the outermost nodes that pass the test, but for those of subqueries. */
  static void collect(Node node, Predicate<Node> test, List<Node> found) {
    if (test.test(node)) {
      found.add(node);
    } else if (!node.is("TOK_QUERY")) {
      node.children().forEach(child -> collect(child, test, found));
    }
  }
}
