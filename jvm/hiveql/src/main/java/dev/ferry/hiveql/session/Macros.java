package dev.ferry.hiveql.session;

import dev.ferry.hiveql.query.Queries;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.syntax.Types;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/** CREATE TEMPORARY MACRO. */
final class Macros {
  private Macros() {}

  static void create(Node statement, Functions functions) throws HiveException {
    String name = statement.child(0).name();
    List<Column> parameters = new ArrayList<>();
    for (Node each : statement.size() > 2 ? statement.child(1).children() : List.<Node>of()) {
      parameters.add(new Column(each.child(0).name(), Types.of(each.child(1))));
    }
    List<String> names = parameters.stream().map(Column::name).toList();
    Set<String> used = new LinkedHashSet<>();
    collectColumns(statement.last(), used);
    if (Set.copyOf(names).size() < names.size()) {
      throw new Refusal(statement, "At least one parameter name was used more than once " + names);
    }
    if (!used.equals(Set.copyOf(names))) {
      throw new Refusal(statement, "Expected columns " + names + " but found " + used);
    }
    ExprNodeDesc body = Queries.type(statement.last(), parameters);
    functions.drop(name);
    functions.registerMacro(
        name,
        body,
        new ArrayList<>(names),
        new ArrayList<>(parameters.stream().map(Column::type).toList()));
  }

  private static void collectColumns(Node expression, Set<String> names) {
    if (expression.is("TOK_TABLE_OR_COL")) {
      names.add(expression.child(0).name());
    }
    expression.children().forEach(child -> collectColumns(child, names));
  }
}
