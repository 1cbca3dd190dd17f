package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Evaluation;
import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;

/** One mention of a table, and the conditions above it that rule out partitions. */
final class Scan {
  private final Source source;
  private final Values values;
  private final List<Slot> slots;
  private final List<String> partitionIds;
  private final List<Test> tests = new ArrayList<>();
  private boolean mayBeAbsent;

  private Scan(Source source, Values values) {
    this.source = source;
    this.values = values;
    slots = source.columns().stream().map(column -> values.newSlot(column.type())).toList();
    partitionIds =
        slots.stream().skip(slots.size() - source.partitionColumnCount()).map(Slot::id).toList();
  }

  static Relation of(Source source, String alias, Values values) {
    Scan scan = new Scan(source, values);
    List<Named> columns = new ArrayList<>();
    for (Column column : source.columns()) {
      columns.add(new Named(alias, column.name(), scan.slots.get(columns.size())));
    }
    return new Relation(scan::sql, columns, List.of(scan), false, List.of());
  }

  private String sql() {
    String rows =
        source.sql(
            partition -> tests.stream().allMatch(test -> test.passes(partition)), values.shelf());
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
