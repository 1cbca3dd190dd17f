package dev.ferry.hiveql.value;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.HiveCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveIntervalYearMonthWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.objectinspector.StandardUnionObjectInspector.StandardUnion;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;

/** From carriers to the values of Hive's standard inspectors. */
final class Unpackers {
  private static final UnaryOperator<Object> SAME = UnaryOperator.identity();

  private Unpackers() {}

  static UnaryOperator<Object> of(TypeInfo type) {
    UnaryOperator<Object> present = ofPresent(type);
    return present.equals(SAME) ? SAME : value -> value == null ? null : present.apply(value);
  }

  private static UnaryOperator<Object> ofPresent(TypeInfo type) {
    List<UnaryOperator<Object>> parts = Carriers.partsOf(type).stream().map(Unpackers::of).toList();
    boolean keepsParts = !parts.isEmpty() && parts.stream().allMatch(SAME::equals);
    return switch (Carriers.kindOf(type)) {
      case "LIST" -> keepsParts ? SAME : value -> list((List<?>) value, parts.get(0));
      case "MAP" -> value -> map((List<?>) value, parts.get(0), parts.get(1));
      case "STRUCT" -> keepsParts ? SAME : value -> struct((List<?>) value, parts);
      case "UNION" -> value -> union((List<?>) value, parts);
      case "VOID" -> value -> null;
      case "CHAR" ->
          value -> {
            HiveCharWritable padded = new HiveCharWritable();
            padded.set(value.toString(), ((BaseCharTypeInfo) type).getLength());
            return padded;
          };
      case "VARCHAR" ->
          value -> {
            HiveVarcharWritable bounded = new HiveVarcharWritable();
            bounded.getTextValue().set((Text) value);
            return bounded;
          };
      case "INTERVAL_YEAR_MONTH" ->
          value ->
              new HiveIntervalYearMonthWritable(
                  new HiveIntervalYearMonth(((IntWritable) value).get()));
      case "TIMESTAMP", "TIMESTAMPLOCALTZ", "INTERVAL_DAY_TIME" -> Times.of(type)::unpack;
      default -> SAME;
    };
  }

  private static Object list(List<?> packed, UnaryOperator<Object> element) {
    List<Object> elements = new ArrayList<>(packed.size());
    packed.forEach(each -> elements.add(element.apply(each)));
    return elements;
  }

  private static Object map(
      List<?> packed, UnaryOperator<Object> key, UnaryOperator<Object> mapped) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (Object each : packed) {
      List<?> entry = (List<?>) each;
      entries.put(key.apply(entry.get(0)), mapped.apply(entry.get(1)));
    }
    return entries;
  }

  private static Object struct(List<?> packed, List<UnaryOperator<Object>> members) {
    List<Object> fields = new ArrayList<>(members.size());
    for (int i = 0; i < members.size(); i++) {
      fields.add(members.get(i).apply(packed.get(i)));
    }
    return fields;
  }

  private static Object union(List<?> packed, List<UnaryOperator<Object>> members) {
    byte tag = ((ByteWritable) packed.get(0)).get();
    return new StandardUnion(tag, members.get(tag).apply(packed.get(tag + 1)));
  }
}
