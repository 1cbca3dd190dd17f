package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Evaluation;
import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** One mention of a table, and the conditions above it that rule out partitions. */
final class Scan {
  private static final String FILE_NAME = "input__file__name";

  private final Source source;
  private final Values values;
  private final boolean namesFiles;
  private final List<Slot> slots = new ArrayList<>();
  private final List<String> partitionIds;
  private final List<Test> tests = new ArrayList<>();
  private boolean mayBeAbsent;

  private Scan(Source source, boolean namesFiles, Values values) {
    this.namesFiles = namesFiles;
    this.source = source;
    this.values = values;
    source.columns().forEach(column -> slots.add(values.newSlot(column.type())));
    partitionIds =
        slots.stream().skip(slots.size() - source.partitionColumnCount()).map(Slot::id).toList();
  }

  static Relation of(Source source, String alias, Node mention, Values values) {
    Scan scan = new Scan(source, asksForFileName(mention), values);
    List<Named> columns = new ArrayList<>();
    for (Column column : source.columns()) {
      columns.add(new Named(alias, column.name(), scan.slots.get(columns.size())));
    }
    if (scan.namesFiles) {
      Slot file = values.newSlot(TypeInfoFactory.stringTypeInfo);
      scan.slots.add(file);
      columns.add(new Named(alias, FILE_NAME, file, false, true));
    }
    return new Relation(scan::sql, columns, List.of(scan), false, List.of());
  }

  /** Whether the query that has {@code mention} in its FROM names INPUT__FILE__NAME. */
  private static boolean asksForFileName(Node mention) {
    Node query = mention;
    while (!query.is("TOK_QUERY") && query.ast().getParent() instanceof ASTNode parent) {
      query = new Node(parent);
    }
    return query.contains(node -> node.is("Identifier") && node.name().equals(FILE_NAME));
  }

  private String sql() {
    Predicate<List<Object>> wanted =
        partition -> tests.stream().allMatch(test -> test.passes(partition));
    String rows =
        namesFiles
            ? source.sqlWithFileName(wanted, values.shelf())
            : source.sql(wanted, values.shelf());
    return slots.stream()
        .map(Slot::id)
        .collect(
            Collectors.joining(
                ", ", "SELECT * FROM (" + rows + ") t" + slots.get(0).id() + "(", ")"));
  }

  /** An outer join gives NULLs in place of its rows, so leaving rows out may make new ones. */
  void mayBeAbsent() {
    mayBeAbsent = true;
  }

  /** Takes a condition that every row of the result meets, and keeps it if it is of use. */
  void require(ExprNodeDesc condition) {
    Expressions whole = Expressions.of(condition);
    if (!whole.inputs().isEmpty()
        && whole.inputs().stream().map(Column::name).allMatch(partitionIds::contains)
        && !whole.isVolatile()) {
      Test test = new Test(whole);
      if (!mayBeAbsent || !test.passes(Collections.nCopies(partitionIds.size(), null))) {
        tests.add(test);
      }
    }
  }

  private final class Test {
    private final Expressions condition;
    private Evaluation evaluation;

    Test(Expressions condition) {
      this.condition = condition;
    }

    boolean passes(List<Object> partition) {
      try {
        if (evaluation == null) {
          evaluation = new Evaluation(condition, 0);
        }
        evaluation.load(
            condition.inputs().stream()
                .map(
                    input ->
                        Carriers.packer(Carriers.writable(input.type()))
                            .apply(partition.get(partitionIds.indexOf(input.name()))))
                .toArray());
        PrimitiveObjectInspector truth = (PrimitiveObjectInspector) evaluation.inspector(0);
        return Boolean.TRUE.equals(truth.getPrimitiveJavaObject(evaluation.get(0)));
      } catch (HiveException | RuntimeException e) {
        // The filter itself will fail, if a row gets that far.
        return true;
      }
    }
  }
}
