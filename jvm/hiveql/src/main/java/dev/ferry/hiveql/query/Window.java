package dev.ferry.hiveql.query;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** What follows OVER, with whatever it takes from a named window. */
final class Window {
  private static final long UNBOUNDED = Long.MAX_VALUE;

  private final Values values;
  private final List<Node> chain = new ArrayList<>();
  private final List<String> partition = new ArrayList<>();
  private final List<Ordering.Key> order = new ArrayList<>();

  /** Null if none is written. */
  private final Node frame;

  private final long start;
  private final long end;

  Window(Node written, Node definitions, Scope scope, Context context) {
    values = context.values();
    for (Node next = written; next != null; next = sourceOf(next, definitions)) {
      if (chain.contains(next)) {
        throw new Refusal(written, "A window is defined by itself");
      }
      chain.add(next);
    }
    Node partitions = part("TOK_DISTRIBUTEBY", "TOK_CLUSTERBY");
    for (Node key : partitions == null ? List.<Node>of() : partitions.children()) {
      ExprNodeDesc value = Binder.type(key, scope, context);
      if (Slot.constantOf(value) == null) {
        partition.add(values.sql(value));
      }
    }
    Node orders = part("TOK_ORDERBY", "TOK_SORTBY");
    for (Node key : orders == null ? List.<Node>of() : orders.children()) {
      order.add(Ordering.key(key, expression -> Binder.type(expression, scope, context)));
    }
    frame = part("TOK_WINDOWRANGE", "TOK_WINDOWVALUES");
    start = frame == null ? -UNBOUNDED : offset(frame.child(0));
    end = frame == null || frame.size() == 1 ? 0 : offset(frame.child(1));
    if (start > end || start == UNBOUNDED || end == -UNBOUNDED) {
      throw new Refusal(frame, "A window's frame cannot start after its end");
    }
  }

  private static Node sourceOf(Node window, Node definitions) {
    Node name = window.find("Identifier");
    if (name == null) {
      return null;
    }
    return Stream.ofNullable(definitions)
        .flatMap(clause -> clause.children().stream())
        .filter(definition -> definition.child(0).name().equals(name.name()))
        .map(Node::last)
        .findFirst()
        .orElseThrow(() -> new Refusal(name, "There is no window '" + name.name() + "'"));
  }

  private Node part(String... kinds) {
    return chain.stream()
        .flatMap(window -> Stream.of(window, window.find("TOK_PARTITIONINGSPEC")))
        .filter(Objects::nonNull)
        .map(holder -> holder.find(kinds))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  boolean ignoresNulls() {
    return part("TOK_IGNORE_NULLS") != null;
  }

  List<String> sortKeys() {
    return Stream.concat(partition.stream().map(Ordering::ascending), orderKeys().stream())
        .toList();
  }

  private List<String> orderKeys() {
    return Ordering.sql(order, values);
  }

  /** The clause without a frame. */
  String whole() {
    return clause(orderKeys(), "");
  }

  String framed() {
    return frame == null ? whole() : framed(start, end);
  }

  /** Whether its frame is a number of rows near the current one. */
  boolean slides() {
    return frame != null
        && isByRows()
        && start != -UNBOUNDED
        && end != UNBOUNDED
        && (start != 0 || end != 0);
  }

  /** All the rows up to the frame's last. */
  String throughFrame() {
    return framed(-UNBOUNDED, end);
  }

  String beforeFrame() {
    return framed(-UNBOUNDED, start - 1);
  }

  // Hive's grammar calls ROWS a range, and RANGE values.
  private boolean isByRows() {
    return frame.is("TOK_WINDOWRANGE");
  }

  private String framed(long first, long last) {
    boolean measures = !isByRows() && frame.contains(node -> node.is("Number"));
    return clause(
        measures ? List.of(measuredKey()) : orderKeys(),
        (isByRows() ? "ROWS" : "RANGE") + " BETWEEN " + bound(first) + " AND " + bound(last));
  }

  private String clause(List<String> keys, String frame) {
    return " OVER (%s %s %s)"
        .formatted(
            partition.isEmpty() ? "" : "PARTITION BY " + String.join(", ", partition),
            keys.isEmpty() ? "" : "ORDER BY " + String.join(", ", keys),
            frame);
  }

  /** Negative before the current row. */
  private static long offset(Node bound) {
    if (bound.is("KW_CURRENT")) {
      return 0;
    }
    Node amount = bound.child(0);
    if (!amount.is("KW_UNBOUNDED") && !amount.text().matches("\\d{1,9}")) {
      throw new Refusal(amount, "A window's bound must be a whole number: " + amount.text());
    }
    long distance = amount.is("KW_UNBOUNDED") ? UNBOUNDED : Long.parseLong(amount.text());
    return bound.is("KW_PRECEDING") ? -distance : distance;
  }

  private static String bound(long offset) {
    String distance = Math.abs(offset) == UNBOUNDED ? "UNBOUNDED" : Long.toString(Math.abs(offset));
    return offset == 0 ? "CURRENT ROW" : distance + (offset < 0 ? " PRECEDING" : " FOLLOWING");
  }

  /** The key in a type that distances can be added to: days for a date, seconds for a time. */
  private String measuredKey() {
    if (order.size() != 1) {
      throw new Refusal(frame, "RANGE with a distance needs exactly one key to order by");
    }
    TypeInfo type = order.get(0).value().getTypeInfo();
    String key = values.sql(order.get(0).value());
    String measured;
    if (Kinds.isInteger(type)) {
      measured = key + "::HUGEINT";
    } else if (Kinds.is(type, "FLOAT", "DOUBLE")) {
      measured = key + "::DOUBLE";
    } else if (Kinds.is(type, "DECIMAL")) {
      measured = key + "::DECIMAL(" + Kinds.MOST_DIGITS + ", " + Kinds.scale(type) + ")";
    } else if (Kinds.is(type, "DATE")) {
      measured = "(" + key + " - DATE '1970-01-01')";
    } else if (Kinds.is(type, "TIMESTAMP", "TIMESTAMPLOCALTZ")) {
      measured = "((%1$s).seconds::DECIMAL(38, 9) + (%1$s).nanos * 0.000000001)".formatted(key);
    } else {
      throw Refusal.unsupported(frame, "RANGE with a distance between values of " + type);
    }
    return measured + order.get(0).direction();
  }
}
