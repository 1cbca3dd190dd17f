package dev.ferry.hiveql.query;

import dev.ferry.hiveql.query.Scope.Reference;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/**
 * Puts slots in place of one expression's columns, aggregates, windows and subqueries, and hands
 * the rest to Hive's type checker.
 */
final class Binder {
  private static final Set<String> VIRTUAL =
      Set.of(
          "input__file__name",
          "block__offset__inside__file",
          "row__offset__inside__block",
          "row__id");

  private final Context context;
  private final Map<String, Slot> slots = new LinkedHashMap<>();

  private Binder(Context context) {
    this.context = context;
  }

  static ExprNodeDesc type(Node expression, Scope scope, Context context) {
    return type(expression, scope, context, false);
  }

  /** Hive allows a stateful function in the select list alone. */
  static ExprNodeDesc type(Node expression, Scope scope, Context context, boolean allowsState) {
    Binder binder = new Binder(context);
    ExprNodeDesc value = Typing.check(binder.bind(expression, scope), binder.slots, allowsState);
    return context.isCostBased() ? CostBased.rewrite(value) : value;
  }

  /** The arguments of an aggregate, a window or a table function. */
  static List<ExprNodeDesc> arguments(Node call, Scope scope, Context context) {
    List<ExprNodeDesc> arguments = new ArrayList<>();
    for (Node argument : call.children().subList(1, call.size())) {
      if (argument.is("TOK_ALLCOLREF")) {
        scope.star(argument).forEach(column -> arguments.add(valueOf(column)));
      } else if (argument.is("TOK_WITHIN_GROUP")) {
        addOrder(arguments, argument, scope, context);
      } else if (!argument.is("TOK_WINDOWSPEC")) {
        arguments.add(type(argument, scope, context, true));
      }
    }
    return arguments;
  }

  /** After each argument, Hive passes a key of WITHIN GROUP, its direction and its NULLs' place. */
  private static void addOrder(
      List<ExprNodeDesc> arguments, Node within, Scope scope, Context context) {
    List<Node> keys = within.child(0).children();
    if (keys.size() != arguments.size()) {
      throw new Refusal(within, "WITHIN GROUP needs as many keys as the function has arguments");
    }
    for (int i = keys.size() - 1; i >= 0; i--) {
      Node nulls = keys.get(i).child(0);
      arguments.addAll(
          i + 1,
          List.of(
              type(nulls.child(0), scope, context),
              new ExprNodeConstantDesc(keys.get(i).is("TOK_TABSORTCOLNAMEASC") ? 1 : 0),
              new ExprNodeConstantDesc(nulls.is("TOK_NULLS_FIRST") ? 1 : 0)));
    }
  }

  /** A constant if Hive would know that it is one. */
  static ExprNodeDesc valueOf(Named column) {
    return column.slot().constant() == null
        ? column.slot().column()
        : Typing.check(column("c"), Map.of("c", column.slot()), false);
  }

  private Node bind(Node node, Scope scope) {
    Reference reference = scope.referenceOf(node);
    if (reference != null) {
      return resolve(node, reference, scope);
    }
    boolean isCall = node.isCall();
    Slot computed =
        node.size() == 0 || scope.computed().isEmpty()
            ? null
            : scope.computed().get(scope.key(node));
    if (computed != null) {
      return refer(isCall ? node.child(0).name() : "value", computed, node);
    }
    if (node.is("TOK_SUBQUERY_EXPR")) {
      return refer("subquery", Subqueries.slot(node, scope, context), node);
    }
    if (node.is("DOT")) {
      return node.with(List.of(bind(node.child(0), scope), node.child(1).copy()));
    }
    return isCall ? call(node, scope) : node.with(bindAll(node.children(), scope));
  }

  private List<Node> bindAll(List<Node> nodes, Scope scope) {
    List<Node> bound = new ArrayList<>();
    for (Node node : nodes) {
      if (node.is("TOK_ALLCOLREF")) {
        scope.star(node).forEach(column -> bound.add(refer(column.name(), column.slot(), node)));
      } else {
        bound.add(bind(node, scope));
      }
    }
    return bound;
  }

  private Node call(Node call, Scope scope) {
    if (Windows.isWindow(call)) {
      throw new Refusal(call, "A window function belongs in the select list or in ORDER BY");
    }
    FunctionInfo function = Typing.functionOf(call);
    String name = call.child(0).name();
    if (function != null && function.isBuiltIn() && (name.equals("lead") || name.equals("lag"))) {
      throw Refusal.unsupported(call, name + " without OVER");
    }
    List<Node> parts = new ArrayList<>(List.of(call.child(0).copy()));
    List<Node> arguments = call.children().subList(1, call.size());
    if (call.is("TOK_FUNCTIONSTAR")) {
      arguments = List.of(Node.of("TOK_ALLCOLREF", "*", List.of()));
    } else if (function != null && function.isBuiltIn() && name.equals("grouping")) {
      arguments = Grouping.argumentsOfGrouping(call, scope);
    }
    parts.addAll(bindAll(arguments, scope));
    return call.is("TOK_FUNCTIONSTAR") ? Node.of("TOK_FUNCTION", name, parts) : call.with(parts);
  }

  private Node resolve(Node node, Reference reference, Scope first) {
    for (Scope scope = first; scope != null; scope = scope.outer()) {
      Named found = reference.table() == null ? Scope.find(scope.outputs(), reference, node) : null;
      found = found != null ? found : Scope.find(scope.columns(), reference, node);
      if (found != null) {
        return refer(found.name(), found.slot(), node);
      }
      if (reference.table() == null && scope.aliases().containsKey(reference.name())) {
        return bind(scope.aliases().get(reference.name()), scope.withAliases(Map.of()));
      }
      if (Scope.find(scope.ungrouped(), reference, node) != null) {
        throw new Refusal(node, "Expression not in GROUP BY key '" + reference + "'");
      }
    }
    if (VIRTUAL.contains(reference.name())) {
      throw Refusal.unsupported(node, "the virtual column " + reference.name());
    }
    throw new Refusal(
        node,
        "Invalid table alias or column reference '%s': (possible column names are: %s)"
            .formatted(
                reference,
                first.ungrouped().stream().map(Named::name).collect(Collectors.joining(", "))));
  }

  /** Keeps the author's name where it can, since Hive's messages quote it. */
  private Node refer(String wanted, Slot slot, Node where) {
    String name = wanted.replace('`', '_');
    while (!slots.computeIfAbsent(name, free -> slot).id().equals(slot.id())) {
      name += "'";
    }
    Node column = column(name);
    column.ast().getToken().setLine(where.line());
    return column;
  }

  static Node column(String name) {
    return Node.of("TOK_TABLE_OR_COL", name, List.of(Node.of("Identifier", name, List.of())));
  }
}
