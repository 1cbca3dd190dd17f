package dev.ferry.hiveql.query;

import dev.ferry.hiveql.query.Aggregates.Use;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** GROUP BY, with its grouping sets, and the aggregates of a query. */
final class Grouping {
  private static final String ID = "grouping__id";

  /**
   * Among a scope's computed values, this and a number mark the key that has that bit of the id.
   */
  private static final String BIT = "bit ";

  /** A cube of more has over 65,536 sets. */
  private static final int MOST_CUBED = 16;

  private final Values values;
  private final Scope scope;

  /** By {@link Scope#key}, the slot of each key before grouping. */
  private final Map<String, Slot> keys = new LinkedHashMap<>();

  private final Map<String, Slot> computed = new HashMap<>();
  private final Map<Slot, String> outputs = new LinkedHashMap<>();

  private Use use = Use.HASHED;
  private String window = "";

  private Grouping(Values values, Scope scope) {
    this.values = values;
    this.scope = scope;
  }

  /**
   * Groups if there is a clause or an aggregate.
   *
   * @param users the select list, and the other clauses that may hold aggregates
   */
  static Stage of(Stage input, Node insert, List<Node> users, Context context) {
    Node clause =
        insert.find("TOK_GROUPBY", "TOK_ROLLUP_GROUPBY", "TOK_CUBE_GROUPBY", "TOK_GROUPING_SETS");
    List<Node> calls = new ArrayList<>();
    users.forEach(user -> Stage.collect(user, Aggregates::isCall, calls));
    if (clause == null && calls.isEmpty()) {
      return input;
    }
    Grouping grouping = new Grouping(context.values(), input.scope());
    Relation keyed = grouping.readKeys(clause, users.get(0), input.relation(), context);
    Set<List<String>> sets = grouping.sets(clause);
    if (sets == null && !grouping.keys.isEmpty() && !calls.isEmpty()) {
      keyed = grouping.chooseUse(keyed, context);
    }
    for (Node call : calls) {
      grouping.aggregate(call, keyed, context);
    }
    return grouping.group(keyed, sets);
  }

  /** DuckDB spills a window's rows, and holds the states of only some partitions at a time. */
  private Relation chooseUse(Relation input, Context context) {
    if (!context.isOn(Queries.SORTS_GROUPS, false)) {
      use = context.isOn(Queries.MAY_RUN_AGAIN, false) ? Use.HASHED_FIRST : Use.HASHED;
      return input;
    }
    use = Use.SORTED;
    String partition =
        "PARTITION BY " + keys.values().stream().map(Slot::id).collect(Collectors.joining(", "));
    if (!input.isSorted()) {
      window = " OVER (" + partition + ")";
      return input;
    }
    Slot place = values.newSlot(null);
    window =
        " OVER (%s ORDER BY %s ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
            .formatted(partition, place.id());
    return input.plus(Map.of(place, "row_number() OVER ()"));
  }

  private Relation readKeys(Node clause, Node select, Relation input, Context context) {
    boolean byPosition =
        context.isOn("hive.groupby.position.alias", false)
            || context.isOn("hive.groupby.orderby.position.alias", false);
    Map<Slot, String> added = new LinkedHashMap<>();
    for (Node written : clause == null ? List.<Node>of() : clause.children()) {
      if (!written.is("TOK_GROUPING_SETS_EXPRESSION")) {
        Node key = byPosition && written.is("Number") ? selected(written, select) : written;
        keys.computeIfAbsent(
            scope.key(key), absent -> values.slot(Binder.type(key, scope, context), input, added));
      }
    }
    return input.plus(added);
  }

  private static Node selected(Node number, Node select) {
    List<Node> items = select.children().stream().filter(item -> item.is("TOK_SELEXPR")).toList();
    return items.get(Ordering.position(number, items.size(), "GROUP BY")).child(0);
  }

  private void aggregate(Node call, Relation input, Context context) {
    if (Windows.needsOver(call)) {
      throw new Refusal(call, "Missing over clause for function " + call.child(0).name());
    }
    if (!computed.containsKey(scope.key(call))) {
      Aggregates site = Aggregates.at(call, new Stage(input, scope), context).used(use, window);
      Aggregates.Call made = site.call();
      String name = call.child(0).name();
      if (context.isCostBased()
          && site.isPlain()
          && (!call.is("TOK_FUNCTIONDI") || name.equals("avg"))) {
        Node sum =
            call.with(List.of(Node.of("Identifier", "sum", List.of()), call.child(1).copy()));
        made = Reductions.of(name, site, made, computed.containsKey(scope.key(sum)), context);
      }
      computed.put(scope.key(call), output(made.sql(), made.type(), null));
    }
  }

  private Slot output(String sql, TypeInfo type, ConstantObjectInspector constant) {
    Slot slot = values.newSlot(type, constant);
    outputs.put(slot, sql);
    return slot;
  }

  /** Each set as the slots' ids, in the keys' order. Null for a plain GROUP BY. */
  private Set<List<String>> sets(Node clause) {
    if (clause == null || clause.is("TOK_GROUPBY")) {
      return null;
    }
    List<String> ids = keys.values().stream().map(Slot::id).toList();
    if (ids.size() > (clause.is("TOK_CUBE_GROUPBY") ? MOST_CUBED : Kinds.bits(idType()) - 1)) {
      throw new Refusal(clause, "These grouping sets have too many keys: " + ids.size());
    }
    Set<List<String>> sets = new LinkedHashSet<>();
    if (clause.is("TOK_ROLLUP_GROUPBY")) {
      IntStream.rangeClosed(0, ids.size()).forEach(count -> sets.add(ids.subList(0, count)));
    } else if (clause.is("TOK_CUBE_GROUPBY")) {
      for (int mask = 0; mask < 1 << ids.size(); mask++) {
        int bits = mask;
        sets.add(
            IntStream.range(0, ids.size())
                .filter(i -> (bits >> i & 1) != 0)
                .mapToObj(ids::get)
                .toList());
      }
    } else {
      for (Node set : clause.children()) {
        if (set.is("TOK_GROUPING_SETS_EXPRESSION")) {
          List<String> members = set.children().stream().map(this::idOfKey).toList();
          sets.add(ids.stream().filter(members::contains).toList());
        }
      }
    }
    return sets;
  }

  private String idOfKey(Node member) {
    Slot key = keys.get(scope.key(member));
    if (key == null) {
      throw new Refusal(member, "Grouping sets expression is not in GROUP BY key");
    }
    return key.id();
  }

  private static TypeInfo idType() {
    return Line.CURRENT == Line.V2_3 ? TypeInfoFactory.intTypeInfo : TypeInfoFactory.longTypeInfo;
  }

  private Stage group(Relation input, Set<List<String>> sets) {
    List<String> order = new ArrayList<>();
    List<String> bits = new ArrayList<>(List.of("0"));
    int bit = keys.size();
    for (Map.Entry<String, Slot> entry : keys.entrySet()) {
      Slot key = entry.getValue();
      boolean isUsed = sets == null || sets.stream().anyMatch(set -> set.contains(key.id()));
      Slot slot =
          output(
              isUsed ? key.id() : "NULL::" + Carriers.sqlType(key.type()),
              key.type(),
              sets == null ? (ConstantObjectInspector) key.constant() : null);
      computed.put(entry.getKey(), slot);
      computed.put(BIT + --bit, slot);
      order.add(Ordering.ascending(slot.id()));
      if (sets != null) {
        bits.add((isUsed ? "grouping(" + key.id() + ")" : "1") + " * " + (1L << bit) + "::BIGINT");
      }
    }
    List<Named> columns = new ArrayList<>();
    for (Named column : scope.columns()) {
      if (keys.containsKey(column.slot().id())) {
        columns.add(column.in(computed.get(column.slot().id())));
      }
    }
    if (!keys.isEmpty()) {
      String sum = "(" + String.join(" + ", bits) + ")::" + Carriers.sqlType(idType());
      Slot id = output(sum, idType(), null);
      columns.add(new Named(null, ID, id));
      if (sets != null) {
        order.add(id.id());
      }
    }
    String by =
        sets != null
            ? sets.stream()
                .map(set -> "(" + String.join(", ", set) + ")")
                .collect(Collectors.joining(", ", "GROUPING SETS (", ")"))
            : keys.values().stream().map(Slot::id).collect(Collectors.joining(", ", "(", ")"));
    // Over no rows, Hive 2 gives none for the empty set.
    String having = sets != null && Line.CURRENT == Line.V2_3 ? " HAVING count(*) > 0" : "";
    String rest =
        use == Use.SORTED ? " QUALIFY row_number()" + window + " = 1" : " GROUP BY " + by + having;
    Relation grouped =
        new Relation(
            () -> "SELECT " + Relation.list(outputs) + " FROM " + input.from() + rest, columns);
    return new Stage(grouped.usuallyBy(order), scope.grouped(columns, computed));
  }

  /** Hive's function takes the id, and the number of each key's bit. */
  static List<Node> argumentsOfGrouping(Node call, Scope scope) {
    List<Node> arguments = new ArrayList<>(List.of(Binder.column(ID)));
    for (Node argument : call.children().subList(1, call.size())) {
      Slot key = scope.computed().get(scope.key(argument));
      int bit =
          IntStream.range(0, Long.SIZE)
              .filter(i -> key != null && key.equals(scope.computed().get(BIT + i)))
              .findFirst()
              .orElseThrow(
                  () ->
                      new Refusal(
                          argument, "Expression in GROUPING function not present in GROUP BY"));
      arguments.add(Node.of("Number", Integer.toString(bit), List.of()));
    }
    return arguments;
  }
}
