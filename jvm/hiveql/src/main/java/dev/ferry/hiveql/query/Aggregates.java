package dev.ferry.hiveql.query;

import dev.ferry.hive.StandIn;
import dev.ferry.hiveql.function.Aggregate;
import dev.ferry.hiveql.function.Calls;
import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A call of an aggregate as SQL: DuckDB's own where that has the same values, or else Hive's. */
final class Aggregates {
  /** A sum of this many digits cannot reach 38 before its rows number ten billion. */
  private static final int MOST_SUMMED_DIGITS = 28;

  record Call(String sql, TypeInfo type) {}

  /** Where its rows come from. */
  enum Use {
    /** A group in a hash table. */
    HASHED,
    /** The same, where the statement could run again by sorting. */
    HASHED_FIRST,
    /** A group, as a window of DuckDB's. */
    SORTED,
    WINDOW
  }

  private final Node node;
  private final Context context;
  private final Values values;
  private final Relation input;
  private final List<ExprNodeDesc> arguments;
  private final boolean distinct;
  private final Use use;
  private final String over;

  private Aggregates(
      Node node, List<ExprNodeDesc> given, Use use, String over, Relation input, Context context) {
    this.node = node;
    this.context = context;
    this.values = context.values();
    this.input = input;
    this.use = use;
    this.over = over;
    distinct = node.is("TOK_FUNCTIONDI");
    arguments = given.stream().map(argument -> distinct ? whole(argument) : argument).toList();
  }

  /** DuckDB must see the value itself to tell which are distinct. */
  private ExprNodeDesc whole(ExprNodeDesc argument) {
    return Slot.constantOf(argument) != null
        ? argument
        : values.inline(values.sql(argument), argument.getTypeInfo()).column();
  }

  static boolean isCall(Node node) {
    FunctionInfo function = Typing.functionOf(node);
    return function != null && function.isGenericUDAF() && !Windows.isWindow(node);
  }

  static Aggregates at(Node call, Stage input, Context context) {
    return new Aggregates(
        call,
        Binder.arguments(call, input.scope(), context),
        Use.HASHED,
        "",
        input.relation(),
        context);
  }

  /** The same, with a window's clause. */
  Aggregates over(String clause) {
    return used(Use.WINDOW, clause);
  }

  Aggregates used(Use how, String clause) {
    return new Aggregates(node, arguments, how, clause, input, context);
  }

  /** The only one. */
  ExprNodeDesc argument() {
    return arguments.get(0);
  }

  /** Whether it has one argument, whose values may be taken more than once. */
  boolean isPlain() {
    return arguments.size() == 1
        && !Expressions.of(argument()).mayKeepState()
        && Typing.functionOf(node).isBuiltIn();
  }

  /** As it is written. */
  Call call() {
    return translate(Typing.functionOf(node));
  }

  /** Another of Hive's aggregates in its place. */
  Call other(String function, List<ExprNodeDesc> given) {
    return new Aggregates(node, given, use, over, input, context)
        .translate(Typing.functionOf(function, node));
  }

  private Call translate(FunctionInfo function) {
    StandIn.Manner manner =
        new StandIn.Manner(
            distinct,
            node.is("TOK_FUNCTIONSTAR"),
            use == Use.WINDOW,
            context.isOn("hive.map.aggr", true));
    Aggregate aggregate;
    try {
      aggregate =
          new Aggregate(function, new Expressions(arguments), manner, use == Use.HASHED_FIRST);
    } catch (HiveException | RuntimeException e) {
      throw Refusal.of(node, e);
    }
    boolean mayBeOwn = values.usesOperators() && Expressions.isHives(aggregate.type());
    String own = mayBeOwn ? own(aggregate.type().getSimpleName(), aggregate.result()) : null;
    return new Call(own != null ? own : hives(aggregate), aggregate.result());
  }

  private String hives(Aggregate aggregate) {
    if (input.isSorted() || aggregate.arguments().isStateful()) {
      values.keepOrder();
    }
    List<String> inputs = values.inputs(aggregate.arguments());
    // Hive finds the distinct rows by sorting them.
    String order =
        distinct && over.isEmpty() && !inputs.isEmpty()
            ? inputs.stream()
                .map(Ordering::ascending)
                .collect(Collectors.joining(", ", " ORDER BY ", ""))
            : "";
    return call(Calls.AGGREGATE, values.arguments(aggregate, aggregate.arguments()) + order);
  }

  /** Null if DuckDB has none for these types. */
  private String own(String function, TypeInfo result) {
    if (function.equals("GenericUDAFCount")) {
      return count();
    }
    if (arguments.size() != 1) {
      return null;
    }
    TypeInfo type = arguments.get(0).getTypeInfo();
    boolean sorts = Kinds.compare(type, type);
    return switch (function) {
      case "GenericUDAFMin" -> sorts ? call("min", first()) : null;
      case "GenericUDAFMax" -> sorts ? call("max", first()) : null;
      case "GenericUDAFSum" -> sum(type, result);
      case "GenericUDAFAverage" -> {
        if (!Kinds.widensToDouble(type) || !Kinds.is(result, "DOUBLE") || distinct) {
          yield null;
        }
        yield call("avg", first() + "::DOUBLE");
      }
      default -> null;
    };
  }

  private String count() {
    if (arguments.size() <= 1) {
      return call("count", arguments.isEmpty() ? "*" : first());
    }
    List<String> parts = arguments.stream().map(values::sql).toList();
    return call(
        "count",
        "CASE WHEN %s IS NOT NULL THEN row(%s) END"
            .formatted(String.join(" IS NOT NULL AND ", parts), String.join(", ", parts)));
  }

  private String sum(TypeInfo type, TypeInfo result) {
    if (Kinds.isInteger(type)) {
      return Arithmetic.wrapped(call("sum", first()), result);
    }
    if (Kinds.is(type, "FLOAT", "DOUBLE")) {
      return call("sum", first() + "::DOUBLE");
    }
    return Kinds.is(type, "DECIMAL") && Kinds.precision(type) <= MOST_SUMMED_DIGITS
        ? "TRY_CAST(" + call("sum", first()) + " AS " + Carriers.sqlType(result) + ")"
        : null;
  }

  private String first() {
    return values.selected(argument(), input);
  }

  private String call(String function, String list) {
    return function + (distinct ? "(DISTINCT " : "(") + list + ")" + over;
  }
}
