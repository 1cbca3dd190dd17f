package dev.ferry.hiveql.query;

import dev.ferry.hiveql.query.Selection.Output;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A select list, with its stars expanded and its outputs named. */
final class SelectList {
  private final Stage input;
  private final Context context;
  private final List<Output> outputs = new ArrayList<>();

  /** The {@link Scope#key} of each output. */
  private final List<String> keys = new ArrayList<>();

  private int windowCount;

  SelectList(Node select, boolean isNested, Stage input, Context context) {
    this.input = input;
    this.context = context;
    String prefix = context.conf().get("hive.autogen.columnalias.prefix.label", "_c");
    for (int i = 0; i < select.size(); i++) {
      Node item = select.child(i);
      if (item.is("TOK_SELEXPR")) {
        // The cost-based planner's name for a window shows through.
        boolean isWindow =
            (context.isCostBased() || Line.CURRENT != Line.V3_1)
                && !isNested
                && Windows.isWindow(item.child(0));
        add(
            item,
            isWindow ? item.child(0).child(0).name() + "_window_" + windowCount++ : prefix + i);
      }
    }
  }

  /** The expressions that have an alias, by that. */
  static Map<String, Node> aliases(List<Node> items) {
    Map<String, Node> aliases = new HashMap<>();
    items.stream()
        .filter(item -> item.size() == 2)
        .forEach(item -> aliases.putIfAbsent(item.child(1).name(), item.child(0)));
    return aliases;
  }

  private void add(Node item, String unnamed) {
    Scope scope = input.scope();
    Node expression = item.child(0);
    if (item.size() > 2) {
      boolean isUnknown =
          expression.is("TOK_FUNCTION")
              && expression.child(0).is("Identifier")
              && Typing.functionOf(expression) == null;
      throw new Refusal(
          item,
          isUnknown
              ? "Invalid function " + expression.child(0).name()
              : "Only a table function may have several aliases");
    }
    if (Laterals.isCall(expression)) {
      throw new Refusal(
          item,
          "UDTF's are not supported beside other expressions in the SELECT clause; use LATERAL VIEW");
    }
    Scope.Reference reference = scope.referenceOf(expression);
    if (expression.is("TOK_ALLCOLREF", "TOK_SETCOLREF")) {
      scope.star(expression).forEach(this::addColumn);
    } else if (reference != null && item.size() == 1 && isPattern(reference.name())) {
      Pattern pattern = Pattern.compile(reference.name(), Pattern.CASE_INSENSITIVE);
      scope.columns().stream()
          .filter(
              column ->
                  reference.table() == null
                      ? !column.hidden()
                      : reference.table().equals(column.table()))
          .filter(column -> !column.virtual() && pattern.matcher(column.name()).matches())
          .forEach(this::addColumn);
    } else {
      boolean isNamed = item.size() == 1 && expression.is("TOK_TABLE_OR_COL", "DOT");
      outputs.add(
          new Output(
              isNamed && reference != null ? reference.table() : null,
              item.size() == 2
                  ? item.child(1).name()
                  : isNamed ? expression.last().name() : unnamed,
              Binder.type(expression, scope, context, true)));
      keys.add(scope.key(expression));
    }
  }

  private boolean isPattern(String name) {
    return Select.allowsPatterns(context) && !name.matches("\\w+");
  }

  private void addColumn(Named column) {
    outputs.add(new Output(column.table(), column.name(), Binder.valueOf(column)));
    keys.add(column.slot().id());
  }

  Selection selection(Node where) {
    if (outputs.isEmpty()) {
      throw new Refusal(where, "The select list has no column");
    }
    return new Selection(input.relation(), outputs);
  }

  /** SELECT DISTINCT, after which only the outputs are left. */
  Stage distinct(Node where) {
    Relation computed = selection(where).compute(context.values());
    List<Named> columns = computed.columns();
    Map<String, Slot> slots = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      slots.put(keys.get(i), columns.get(i).slot());
    }
    List<String> ids = columns.stream().map(column -> column.slot().id()).distinct().toList();
    String list = String.join(", ", ids);
    Relation rows =
        new Relation(
            () -> "SELECT DISTINCT " + list + " FROM " + computed.from(),
            columns,
            computed.scans(),
            false,
            ids.stream().map(Ordering::ascending).toList());
    List<Named> kept =
        input.scope().ungrouped().stream()
            .filter(column -> slots.containsKey(column.slot().id()))
            .map(column -> column.in(slots.get(column.slot().id())))
            .toList();
    return new Stage(rows, input.scope().grouped(kept, slots));
  }
}
