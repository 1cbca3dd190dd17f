package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** UNION, INTERSECT and EXCEPT. Hive's parser makes UNION DISTINCT a query over UNION ALL. */
final class SetOperations {
  private static final Map<String, String> OPERATORS =
      Map.of(
          "TOK_UNIONALL", " UNION ALL ",
          "TOK_UNIONDISTINCT", " UNION ",
          "TOK_INTERSECTALL", " INTERSECT ALL ",
          "TOK_INTERSECTDISTINCT", " INTERSECT ",
          "TOK_EXCEPTALL", " EXCEPT ALL ",
          "TOK_EXCEPTDISTINCT", " EXCEPT ");

  private SetOperations() {}

  static Selection of(Node operation, Context around) {
    if (!OPERATORS.containsKey(operation.kind())) {
      throw Refusal.unsupported(operation, Select.spelled(operation));
    }
    Context context = around.with(operation.find("TOK_CTE"));
    // A long chain stays flat, since DuckDB limits how deep a query may be.
    List<Node> queries = new ArrayList<>();
    Node left = operation;
    for (; left.is(operation.kind()); left = left.child(left.size() - 2)) {
      queries.add(0, left.last());
    }
    List<Selection> branches = new ArrayList<>(List.of(Select.nested(left, context)));
    for (Node query : queries) {
      Selection next = Select.nested(query, context);
      List<TypeInfo> types = common(branches.get(0), next, query);
      branches.add(next);
      try {
        branches.replaceAll(branch -> branch.types().equals(types) ? branch : branch.castTo(types));
      } catch (Refusal e) {
        throw Refusal.of(query, e);
      }
    }
    Values values = context.values();
    List<Named> columns =
        branches.get(0).outputs().stream()
            .map(
                output ->
                    new Named(null, output.name(), values.newSlot(output.value().getTypeInfo())))
            .toList();
    List<String> ids = columns.stream().map(column -> column.slot().id()).toList();
    String sql =
        branches.stream()
            .map(branch -> "(" + branch.sql(values, ids) + ")")
            .collect(Collectors.joining(OPERATORS.get(operation.kind())));
    return Selection.all(new Relation(() -> sql, columns));
  }

  private static List<TypeInfo> common(Selection left, Selection right, Node where) {
    String mismatch = "Schema of both sides of union should match: ";
    if (left.outputs().size() != right.outputs().size()) {
      throw new Refusal(
          where, mismatch + left.outputs().size() + " columns and " + right.outputs().size());
    }
    List<TypeInfo> types = new ArrayList<>();
    for (Selection.Output output : left.outputs()) {
      TypeInfo first = output.value().getTypeInfo();
      TypeInfo second = right.outputs().get(types.size()).value().getTypeInfo();
      TypeInfo common =
          Kinds.is(first, "VOID")
              ? second
              : Kinds.is(second, "VOID")
                  ? first
                  : FunctionRegistry.getCommonClassForUnionAll(first, second);
      if (common == null) {
        throw new Refusal(
            where, mismatch + "column " + output.name() + " is " + first + " and " + second);
      }
      types.add(common);
    }
    return types;
  }
}
