package dev.ferry.hiveql.query;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A select list that is not yet computed, so that it can be cast or printed in the same call. */
record Selection(Relation input, List<Output> outputs) {
  /** {@code table} is what the header puts before the name, or null. */
  record Output(String table, String name, ExprNodeDesc value) {
    Output of(ExprNodeDesc other) {
      return new Output(table, name, other);
    }
  }

  static Selection all(Relation relation) {
    return new Selection(
        relation,
        relation.columns().stream()
            .map(column -> new Output(column.table(), column.name(), column.slot().column()))
            .toList());
  }

  List<ExprNodeDesc> values() {
    return outputs.stream().map(Output::value).toList();
  }

  List<TypeInfo> types() {
    return values().stream().map(ExprNodeDesc::getTypeInfo).toList();
  }

  Selection castTo(List<TypeInfo> types) {
    return new Selection(
        input,
        IntStream.range(0, types.size())
            .mapToObj(i -> outputs.get(i).of(Typing.cast(outputs.get(i).value(), types.get(i))))
            .toList());
  }

  Selection renamed(List<String> names) {
    return new Selection(
        input,
        IntStream.range(0, names.size())
            .mapToObj(i -> new Output(null, names.get(i), outputs.get(i).value()))
            .toList());
  }

  /** Computes the outputs, which become its columns. The input's slots stay in the SQL. */
  Relation compute(Values values) {
    Map<Slot, String> added = new LinkedHashMap<>();
    List<Named> columns = new ArrayList<>();
    for (Output output : outputs) {
      columns.add(
          new Named(output.table(), output.name(), values.slot(output.value(), input, added)));
    }
    Relation computed = input.plus(added).named(columns);
    return Values.dependOnRows(values(), input) ? computed.withoutPruning() : computed;
  }

  /** As a table of that name. */
  Relation as(String alias, Values values) {
    Relation computed = compute(values);
    String ids =
        computed.columns().stream()
            .map(column -> column.slot().id())
            .distinct()
            .collect(Collectors.joining(", "));
    return computed
        .then(from -> "SELECT " + ids + " FROM " + from)
        .usuallyBy(List.of())
        .named(
            computed.columns().stream()
                .map(column -> new Named(alias, column.name(), column.slot()))
                .toList());
  }

  /** A SELECT of the outputs alone, under these names. */
  String sql(Values values, List<String> names) {
    return IntStream.range(0, outputs.size())
        .mapToObj(i -> values.selected(outputs.get(i).value(), input) + " AS " + names.get(i))
        .collect(Collectors.joining(", ", "SELECT ", " FROM " + input.from()));
  }
}
