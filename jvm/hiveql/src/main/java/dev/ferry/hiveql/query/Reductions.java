package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * The cost-based planner computes means and variances from sums. That gives a decimal mean more
 * digits, counts text that is no number, and rounds a variance differently.
 */
final class Reductions {
  private static final String SPREAD = "(squares - total * total / n)";

  private final Aggregates site;
  private final Context context;

  private Reductions(Aggregates site, Context context) {
    this.site = site;
    this.context = context;
  }

  /**
   * {@code plain} is what the function itself would give. If a sum of the same argument comes
   * before it in the query, the planner takes that and casts it.
   */
  static Aggregates.Call of(
      String function,
      Aggregates site,
      Aggregates.Call plain,
      boolean followsSum,
      Context context) {
    Reductions reductions = new Reductions(site, context);
    return switch (function) {
      case "avg" -> reductions.mean(plain, followsSum);
      case "variance", "var_pop" -> reductions.spread(SPREAD + " / n");
      case "var_samp" -> reductions.spread(SPREAD + " / (n - 1)");
      case "std", "stddev", "stddev_pop" -> reductions.spread("power(" + SPREAD + " / n, 0.5)");
      case "stddev_samp" -> reductions.spread("power(" + SPREAD + " / (n - 1), 0.5)");
      default -> plain;
    };
  }

  private Aggregates.Call mean(Aggregates.Call plain, boolean followsSum) {
    ExprNodeDesc value = site.argument();
    Map<String, Slot> parts = Map.of("total", part("sum", value), "n", part("count", value));
    if (!followsSum || !Kinds.is(plain.type(), "DECIMAL")) {
      return call(formula("total / n", parts));
    }
    String narrowed = "cast(total AS " + plain.type() + ") / n";
    // Hive gives NULL once the sum outgrows the type of the mean.
    String whole = "cast(total / n AS " + formula(narrowed, parts).getTypeInfo() + ")";
    return call(formula("coalesce(" + narrowed + ", " + whole + ")", parts));
  }

  private Aggregates.Call spread(String formula) {
    ExprNodeDesc value = Typing.cast(site.argument(), TypeInfoFactory.doubleTypeInfo);
    Slot x = context.values().inline(context.values().sql(value), value.getTypeInfo());
    return call(
        formula(
            formula,
            Map.of(
                "squares", part("sum", formula("x * x", Map.of("x", x))),
                "total", part("sum", x.column()),
                "n", part("count", site.argument()))));
  }

  private Slot part(String function, ExprNodeDesc argument) {
    Aggregates.Call call = site.other(function, List.of(argument));
    return context.values().inline(call.sql(), call.type());
  }

  private ExprNodeDesc formula(String text, Map<String, Slot> slots) {
    Node select = Node.parse("SELECT " + text, context.conf()).last().find("TOK_SELECT");
    return Typing.check(select.child(0).child(0), slots, false);
  }

  private Aggregates.Call call(ExprNodeDesc value) {
    return new Aggregates.Call(context.values().sql(value), value.getTypeInfo());
  }
}
