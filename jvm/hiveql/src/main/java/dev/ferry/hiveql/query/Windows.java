package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.IntWritable;

/** Functions with OVER. DuckDB ranks and looks around, and runs any aggregate over its frames. */
final class Windows {
  /** DuckDB's names of Hive's classes, which a script may have registered under any name. */
  private static final Map<String, String> OF_ORDER =
      Map.ofEntries(
          Map.entry("GenericUDAFRowNumber", "row_number"),
          Map.entry("GenericUDAFRank", "rank"),
          Map.entry("GenericUDAFDenseRank", "dense_rank"),
          Map.entry("GenericUDAFPercentRank", "percent_rank"),
          Map.entry("GenericUDAFCumeDist", "cume_dist"),
          Map.entry("GenericUDAFNTile", "ntile"),
          Map.entry("GenericUDAFFirstValue", "first_value"),
          Map.entry("GenericUDAFLastValue", "last_value"),
          Map.entry("GenericUDAFLead", "lead"),
          Map.entry("GenericUDFLead", "lead"),
          Map.entry("GenericUDAFLag", "lag"),
          Map.entry("GenericUDFLag", "lag"));

  private final Stage input;
  private final Context context;
  private final Node call;
  private final Window window;

  private Windows(Node call, Node definitions, Stage input, Context context) {
    this.call = call;
    this.input = input;
    this.context = context;
    window = new Window(call.last(), definitions, input.scope(), context);
  }

  static boolean isWindow(Node node) {
    return node.isCall() && node.last().is("TOK_WINDOWSPEC");
  }

  static boolean needsOver(Node call) {
    return !ownName(Typing.functionOf(call)).isEmpty() && !call.last().is("TOK_WITHIN_GROUP");
  }

  /** Empty unless DuckDB's own function stands for it. */
  private static String ownName(FunctionInfo function) {
    Class<?> type = function.getFunctionClass();
    return Expressions.isHives(type) ? OF_ORDER.getOrDefault(type.getSimpleName(), "") : "";
  }

  /** Computes those in {@code users}. {@code definitions} is the WINDOW clause, or null. */
  static Stage of(Stage input, Node definitions, List<Node> users, Context context) {
    List<Node> calls = new ArrayList<>();
    users.forEach(user -> Stage.collect(user, Windows::isWindow, calls));
    if (calls.isEmpty()) {
      return input;
    }
    Map<String, Slot> computed = new HashMap<>();
    Map<Slot, String> added = new LinkedHashMap<>();
    List<String> order = List.of();
    for (Node call : calls) {
      String key = input.scope().key(call);
      if (!computed.containsKey(key)) {
        Windows site = new Windows(call, definitions, input, context);
        Aggregates.Call made = site.translate();
        Slot slot = context.values().newSlot(made.type());
        computed.put(key, slot);
        added.put(slot, made.sql());
        order = site.window.sortKeys();
      }
    }
    return new Stage(
        input.relation().plus(added).withoutPruning().usuallyBy(order),
        input.scope().plus(computed));
  }

  private Aggregates.Call translate() {
    FunctionInfo function = Typing.functionOf(call);
    String name = call.child(0).name();
    if (function == null) {
      throw new Refusal(call, "Invalid function " + name);
    }
    String own = ownName(function);
    return switch (own) {
      case "row_number", "rank", "dense_rank" -> ranking(own + "()", TypeInfoFactory.intTypeInfo);
      case "percent_rank", "cume_dist" -> ranking(own + "()", TypeInfoFactory.doubleTypeInfo);
      case "ntile" ->
          ranking("ntile(" + amount(arguments(1, 1).get(0)) + ")", TypeInfoFactory.intTypeInfo);
      case "lead", "lag" -> neighbour(own, arguments(1, 3));
      case "first_value", "last_value" -> end(own, arguments(1, 2));
      default -> {
        if (!function.isGenericUDAF()) {
          throw new Refusal(call, name + " is no aggregate, and cannot have OVER");
        }
        yield aggregate(name);
      }
    };
  }

  private Aggregates.Call aggregate(String name) {
    Aggregates site = Aggregates.at(call, input, context);
    Aggregates.Call framed = site.over(window.framed()).call();
    boolean isDouble = Kinds.is(framed.type(), "DOUBLE");
    boolean isSum = name.equals("sum");
    return Line.CURRENT != Line.V4_0
            && window.slides()
            && site.isPlain()
            && !call.is("TOK_FUNCTIONDI")
            && (isSum || (name.equals("avg") && isDouble))
        ? new Aggregates.Call(sliding(site, framed, isSum), framed.type())
        : framed;
  }

  /**
   * Before 4.0, Hive takes a sliding sum as the difference of two running ones. So a frame of NULLs
   * has the sum 0, and the mean NaN, once any value has gone by.
   */
  private String sliding(Aggregates site, Aggregates.Call framed, boolean isSum) {
    List<ExprNodeDesc> value = List.of(site.argument());
    String through = site.over(window.throughFrame()).other("sum", value).sql();
    String before = site.over(window.beforeFrame()).other("sum", value).sql();
    String sum =
        Kinds.is(framed.type(), "DOUBLE")
            ? through + "::DOUBLE - coalesce(" + before + ", 0)"
            : "coalesce("
                + framed.sql()
                + ", "
                + through
                + " * 0)::"
                + Carriers.sqlType(framed.type());
    String count = site.over(window.framed()).other("count", value).sql();
    return "CASE WHEN count(*)%s > 0 THEN %s END"
        .formatted(
            window.framed(),
            isSum ? sum : "(" + sum + ") / coalesce(nullif(" + count + ", 0), 'NaN'::DOUBLE)");
  }

  private List<ExprNodeDesc> arguments(int least, int most) {
    List<ExprNodeDesc> arguments = Binder.arguments(call, input.scope(), context);
    if (arguments.size() < least || arguments.size() > most) {
      throw new Refusal(
          call, call.child(0).name() + " cannot take " + arguments.size() + " arguments");
    }
    return arguments;
  }

  private int amount(ExprNodeDesc argument) {
    if (Literals.valueOf(argument) instanceof IntWritable amount && amount.get() >= 0) {
      return amount.get();
    }
    throw new Refusal(call, call.child(0).name() + " needs a constant int that is not negative");
  }

  private Aggregates.Call ranking(String function, TypeInfo type) {
    return new Aggregates.Call(
        "(" + function + window.whole() + ")::" + Carriers.sqlType(type), type);
  }

  private Aggregates.Call neighbour(String function, List<ExprNodeDesc> arguments) {
    TypeInfo type = arguments.get(0).getTypeInfo();
    String rest = arguments.size() > 1 ? ", " + amount(arguments.get(1)) : "";
    if (arguments.size() > 2) {
      rest += ", " + sql(Typing.cast(arguments.get(2), type));
    }
    if (window.ignoresNulls()) {
      throw Refusal.unsupported(call, function + " with IGNORE NULLS");
    }
    return new Aggregates.Call(
        function + "(" + sql(arguments.get(0)) + rest + ")" + window.whole(), type);
  }

  private Aggregates.Call end(String function, List<ExprNodeDesc> arguments) {
    boolean skips = window.ignoresNulls();
    if (arguments.size() > 1) {
      if (!(Literals.valueOf(arguments.get(1)) instanceof BooleanWritable given)) {
        throw new Refusal(call, "The second argument of " + function + " must be true or false");
      }
      skips = given.get();
    }
    return new Aggregates.Call(
        function + "(" + sql(arguments.get(0)) + (skips ? " IGNORE NULLS)" : ")") + window.framed(),
        arguments.get(0).getTypeInfo());
  }

  private String sql(ExprNodeDesc value) {
    return context.values().selected(value, input.relation());
  }
}
