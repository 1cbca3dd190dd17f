package dev.ferry.hiveql.query;

import dev.ferry.hiveql.query.Scope.Reference;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/** Two sources, joined. */
final class Joins {
  private enum Kind {
    INNER(false, false),
    LEFT(true, false),
    RIGHT(false, true),
    FULL(true, true),
    SEMI(false, false),
    ANTI(true, false);

    /** Whether that side's rows may be kept without a match. */
    final boolean keepsLeft;

    final boolean keepsRight;

    Kind(boolean keepsLeft, boolean keepsRight) {
      this.keepsLeft = keepsLeft;
      this.keepsRight = keepsRight;
    }
  }

  private static final Map<String, Kind> KINDS =
      Map.of(
          "TOK_JOIN", Kind.INNER,
          "TOK_CROSSJOIN", Kind.INNER,
          "TOK_LEFTOUTERJOIN", Kind.LEFT,
          "TOK_RIGHTOUTERJOIN", Kind.RIGHT,
          "TOK_FULLOUTERJOIN", Kind.FULL,
          "TOK_LEFTSEMIJOIN", Kind.SEMI,
          "TOK_LEFTANTISEMIJOIN", Kind.ANTI);

  private Joins() {}

  static Relation of(Node join, Node query, Context context) {
    Kind kind = KINDS.get(join.kind());
    if (kind == null) {
      throw Refusal.unsupported(join, Select.spelled(join));
    }
    context.values().markAsJob();
    Relation left = From.source(join.child(0), query, context);
    Relation right = From.source(join.child(1), query, context);
    List<Named> both = beside(left.columns(), right.columns(), join.child(1));
    Node using = join.find("TOK_TABCOLNAME");
    ExprNodeDesc condition =
        using != null
            ? equalities(using, left, right)
            : join.size() > 2
                ? condition(join.child(2), both, context)
                : new ExprNodeConstantDesc(true);
    Conditions on = new Conditions(condition, both, context.values());
    if (!kind.keepsLeft) {
      on.prune(left);
    }
    if (!kind.keepsRight) {
      on.prune(right);
    }
    List<String> tests = kind == Kind.INNER ? on.movable() : on.all();
    String rest = " ON " + (tests.isEmpty() ? "true" : String.join(" AND ", tests));
    Relation first = kind.keepsRight ? optional(left) : left;
    Relation second = kind.keepsLeft ? optional(right) : right;
    boolean showsBoth = kind != Kind.SEMI && kind != Kind.ANTI;
    List<Named> columns =
        showsBoth ? beside(first.columns(), second.columns(), join) : first.columns();
    Relation joined =
        new Relation(
            () -> "SELECT * FROM " + left.from() + " " + kind + " JOIN " + right.from() + rest,
            using == null ? columns : merged(using, first, columns),
            Stream.concat(left.scans().stream(), right.scans().stream()).toList(),
            false,
            List.of());
    return kind == Kind.INNER ? on.finish(joined) : joined;
  }

  /** Hive's ban on comparing a bigint with a string does not reach the keys of a join. */
  private static ExprNodeDesc condition(Node on, List<Named> columns, Context context) {
    String check = "hive.strict.checks.type.safety";
    boolean isChecked = context.isOn(check, true);
    context.conf().setBoolean(check, false);
    try {
      return Conditions.type(on, new Scope(columns, context.outer()), context);
    } finally {
      context.conf().setBoolean(check, isChecked);
    }
  }

  /** The columns of both, whose tables must have different names. */
  private static List<Named> beside(List<Named> left, List<Named> right, Node where) {
    for (String table : right.stream().map(Named::table).distinct().toList()) {
      if (table != null && left.stream().map(Named::table).anyMatch(table::equals)) {
        throw new Refusal(where, "Ambiguous table alias '" + table + "'");
      }
    }
    return Stream.concat(left.stream(), right.stream()).toList();
  }

  private static Relation optional(Relation side) {
    side.scans().forEach(Scan::mayBeAbsent);
    return side.named(side.columns().stream().map(each -> each.in(each.slot().varying())).toList());
  }

  private static ExprNodeDesc equalities(Node using, Relation left, Relation right) {
    List<ExprNodeDesc> equalities = new ArrayList<>();
    for (Node name : using.children()) {
      equalities.add(
          Typing.check(
              Node.of("EQUAL", "=", List.of(Binder.column("left"), Binder.column("right"))),
              Map.of("left", shared(name, left).slot(), "right", shared(name, right).slot()),
              false));
    }
    return Typing.and(equalities);
  }

  private static Named shared(Node name, Relation side) {
    Named found = Scope.find(side.columns(), new Reference(null, name.name()), name);
    if (found == null) {
      throw new Refusal(name, "Both sides of the join need the column '" + name.name() + "'");
    }
    return found;
  }

  /** The columns of USING come first and once, with the left side's values. */
  private static List<Named> merged(Node using, Relation left, List<Named> columns) {
    List<Named> merged = new ArrayList<>();
    using
        .children()
        .forEach(name -> merged.add(new Named(null, name.name(), shared(name, left).slot())));
    List<String> names = merged.stream().map(Named::name).toList();
    for (Named column : columns) {
      boolean hidden = column.hidden() || names.contains(column.name());
      merged.add(new Named(column.table(), column.name(), column.slot(), hidden, column.virtual()));
    }
    return merged;
  }
}
