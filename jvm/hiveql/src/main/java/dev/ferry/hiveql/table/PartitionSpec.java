package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.PartitionValues;
import dev.ferry.hiveql.query.Queries;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Table;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** PARTITION (name = value, ...), in which a column may have no value or another comparison. */
final class PartitionSpec {
  /** {@code value} is as a folder's name has it, and null for a dynamic column. */
  private record Term(int level, String operator, String value) {}

  private final Table table;
  private final List<Term> terms = new ArrayList<>();

  /** {@code spec} may be null, which says nothing. */
  PartitionSpec(Table table, Node spec) {
    this.table = table;
    if (spec != null && !table.isPartitioned()) {
      throw new Refusal(spec, "Table " + table.name + " is not a partitioned table");
    }
    for (Node term : spec == null ? List.<Node>of() : spec.children()) {
      int level = Field.names(table.partitionColumns).indexOf(term.child(0).name());
      if (level < 0) {
        throw new Refusal(
            term, term.child(0).name() + " is not a partition column of " + table.name);
      }
      terms.add(
          new Term(
              level,
              term.size() > 2 ? term.child(1).text() : "=",
              term.size() > 1 ? valueOf(term.last(), table.partitionColumns.get(level)) : null));
    }
  }

  private static String valueOf(Node constant, Field column) {
    if (!(Queries.type(constant, List.of()) instanceof ExprNodeConstantDesc typed)) {
      throw new Refusal(constant, "the value of " + column.name() + " is not a constant");
    }
    String text = PartitionValues.text(typed.getValue());
    if (text.equals(Partition.DEFAULT)) {
      return text;
    }
    if (column.type().equals("boolean")) {
      // Hive's converter takes any text for true.
      return Boolean.toString(!text.matches("(?i)false|0"));
    }
    Object value = PartitionValues.typed(text, column.typeInfo());
    if (value == null) {
      throw new Refusal(
          constant,
          "the partition column %s is of type %s, and %s is not"
              .formatted(column.name(), column.type(), constant.text()));
    }
    return value.toString();
  }

  /** The values of the first columns. The rest are dynamic. */
  List<String> fixed() {
    List<String> values = new ArrayList<>();
    for (int level = 0; level < table.partitionColumns.size(); level++) {
      List<Term> own = termsOf(level);
      String name = table.partitionColumns.get(level).name();
      if (own.size() > 1) {
        throw new Refusal("PARTITION names " + name + " twice");
      }
      if (own.isEmpty() && !terms.isEmpty()) {
        throw new Refusal("PARTITION does not name the partition column " + name);
      }
      if (!own.isEmpty() && own.get(0).value != null) {
        if (values.size() < level) {
          throw new Refusal("Dynamic partition cannot be the parent of a static partition " + name);
        }
        values.add(own.get(0).value);
      }
    }
    return values;
  }

  private List<Term> termsOf(int level) {
    return terms.stream().filter(term -> term.level == level).toList();
  }

  /** The values of one partition. */
  List<String> whole() {
    List<String> values = fixed();
    if (values.size() < table.partitionColumns.size()) {
      throw new Refusal(
          "this needs PARTITION with a value for each of "
              + String.join(", ", Field.names(table.partitionColumns)));
    }
    return values;
  }

  Partition existing() {
    List<String> values = whole();
    Partition exact = table.partitions.get(table.partitionName(values));
    List<Partition> found = exact != null ? List.of(exact) : matching();
    if (found.size() != 1) {
      throw new Refusal("Partition not found " + table.partitionName(values));
    }
    return found.get(0);
  }

  List<Partition> matching() {
    return table.partitions.values().stream()
        .filter(partition -> terms.stream().allMatch(term -> holds(term, partition)))
        .toList();
  }

  private boolean holds(Term term, Partition partition) {
    String own = partition.values().get(term.level);
    if (term.value == null) {
      return true;
    }
    TypeInfo type = table.partitionColumns.get(term.level).typeInfo();
    Object left = PartitionValues.typed(own, type);
    Object right = PartitionValues.typed(term.value, type);
    ObjectInspector inspector = Carriers.writable(type);
    // The default partition is neither less nor greater than any value.
    boolean areOrdered =
        left != null
            && right != null
            && !own.equals(Partition.DEFAULT)
            && !term.value.equals(Partition.DEFAULT);
    int order = areOrdered ? ObjectInspectorUtils.compare(left, inspector, right, inspector) : 0;
    boolean areEqual = areOrdered ? order == 0 : own.equals(term.value);
    return switch (term.operator) {
      case "<" -> order < 0;
      case "<=" -> order < 0 || areEqual;
      case ">" -> order > 0;
      case ">=" -> order > 0 || areEqual;
      case "<>", "!=" -> !areEqual;
      case "=", "==" -> areEqual;
      default ->
          throw new Refusal("ferry hive does not support " + term.operator + " in PARTITION");
    };
  }
}
