package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.function.Scalar;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * A condition, split at its ANDs for DuckDB's planner. That may test the parts in any order, so a
 * part with a user's function in it waits for the rest, which may be its guards.
 */
final class Conditions {
  private final Values values;
  private final Map<String, String> tables = new HashMap<>();
  private final List<ExprNodeDesc> parts = new ArrayList<>();
  private final List<String> movable = new ArrayList<>();
  private final List<ExprNodeDesc> waiting = new ArrayList<>();

  /** The parts that compare no two tables. */
  private final List<ExprNodeDesc> plain = new ArrayList<>();

  Conditions(ExprNodeDesc condition, List<Named> columns, Values values) {
    this.values = values;
    columns.forEach(column -> tables.put(column.slot().id(), String.valueOf(column.table())));
    split(condition);
    boolean isVolatile = Expressions.of(condition).isVolatile();
    for (ExprNodeDesc part : parts) {
      String key = Expressions.of(part).isVolatile() ? null : acrossTables(part);
      if (key != null) {
        movable.add(key);
        continue;
      }
      plain.add(part);
      if (isVolatile || Expressions.of(part).callsUsersCode()) {
        waiting.add(part);
      } else {
        movable.add(values.sql(part));
      }
    }
  }

  static ExprNodeDesc type(Node condition, Scope scope, Context context) {
    ExprNodeDesc value = Binder.type(condition, scope, context);
    if (!Kinds.is(value.getTypeInfo(), "BOOLEAN", "VOID") && Line.CURRENT != Line.V4_0) {
      throw new Refusal(
          condition, "A condition must be boolean, and this is " + value.getTypeInfo());
    }
    return Typing.cast(value, TypeInfoFactory.booleanTypeInfo);
  }

  /** WHERE or HAVING. {@code clause} may be null. */
  static Relation filter(Relation input, Node clause, Scope scope, Context context) {
    return clause == null
        ? input
        : new Conditions(type(clause.child(0), scope, context), input.columns(), context.values())
            .filter(input);
  }

  Relation filter(Relation input) {
    prune(input);
    return finish(input.where(movable));
  }

  /** Applies what {@link #movable} leaves. DuckDB moves no filter past a volatile column. */
  Relation finish(Relation input) {
    if (waiting.isEmpty()) {
      return input;
    }
    ExprNodeDesc rest = Typing.and(waiting);
    values.runsOnEachRow(Expressions.of(rest), input);
    Slot holds = values.newSlot(TypeInfoFactory.booleanTypeInfo);
    Relation filtered =
        input.plus(Map.of(holds, values.call(Scalar.value(rest), true))).where(List.of(holds.id()));
    return Values.dependOnRows(waiting, input) ? filtered.withoutPruning() : filtered;
  }

  List<String> movable() {
    return movable;
  }

  /** For a join after which nothing can be filtered. The guards are tested again in the call. */
  List<String> all() {
    List<String> all = new ArrayList<>(movable);
    if (!waiting.isEmpty()) {
      all.add(values.sql(Typing.and(plain)));
    }
    return all;
  }

  void prune(Relation input) {
    input.scans().forEach(scan -> parts.forEach(scan::require));
  }

  private void split(ExprNodeDesc condition) {
    if (Operators.functionOf(condition).equals("GenericUDFOPAnd")) {
      condition.getChildren().forEach(each -> split(Typing.cast(each, condition.getTypeInfo())));
    } else {
      parts.add(condition);
    }
  }

  /** A comparison of two tables as DuckDB's, so that it can join by it; or else null. */
  private String acrossTables(ExprNodeDesc part) {
    String operator = Operators.comparisonOf(part);
    if (operator == null) {
      return null;
    }
    ExprNodeDesc left = part.getChildren().get(0);
    ExprNodeDesc right = part.getChildren().get(1);
    Set<String> leftTables = tablesOf(left);
    Set<String> rightTables = tablesOf(right);
    if (leftTables.isEmpty()
        || rightTables.isEmpty()
        || !Collections.disjoint(leftTables, rightTables)) {
      return null;
    }
    if (!Kinds.compare(left.getTypeInfo(), right.getTypeInfo())) {
      TypeInfo common = keyType(left.getTypeInfo(), right.getTypeInfo());
      if (!Kinds.compare(common, common) && !Kinds.is(common, "BINARY")) {
        return null;
      }
      left = Typing.cast(left, common);
      right = Typing.cast(right, common);
    }
    return "(" + values.sql(left) + " " + operator + " " + values.sql(right) + ")";
  }

  /** The type to which Hive casts both keys of a join. */
  static TypeInfo keyType(TypeInfo left, TypeInfo right) {
    TypeInfo common = Typing.comparedAs(left, right);
    return common == null ? TypeInfoFactory.doubleTypeInfo : common;
  }

  /** A subquery and the outer query each count as a table. */
  private Set<String> tablesOf(ExprNodeDesc value) {
    return Expressions.of(value).inputs().stream()
        .map(Column::name)
        .map(id -> tables.getOrDefault(id, values.isInline(id) ? " " + id : " "))
        .collect(Collectors.toSet());
  }
}
