package dev.ferry.hiveql.value;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.HiveCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveIntervalYearMonthWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.JavaStringObjectInspector;
import org.apache.hadoop.io.IntWritable;

/** From any inspector's values to their carriers. */
final class Packers {
  private Packers() {}

  static UnaryOperator<Object> of(ObjectInspector source, boolean copies) {
    return switch (source.getCategory()) {
      case PRIMITIVE -> leaf((PrimitiveObjectInspector) source, copies);
      case LIST -> list((ListObjectInspector) source, copies);
      case MAP -> map((MapObjectInspector) source, copies);
      case STRUCT -> struct((StructObjectInspector) source, copies);
      case UNION -> union((UnionObjectInspector) source, copies);
    };
  }

  private static UnaryOperator<Object> leaf(PrimitiveObjectInspector source, boolean copies) {
    UnaryOperator<Object> carry =
        switch (source.getPrimitiveCategory()) {
          case VOID -> value -> null;
          case CHAR -> value -> ((HiveCharWritable) value).getStrippedValue();
          case VARCHAR -> value -> ((HiveVarcharWritable) value).getTextValue();
          case INTERVAL_YEAR_MONTH ->
              value ->
                  new IntWritable(
                      ((HiveIntervalYearMonthWritable) value)
                          .getHiveIntervalYearMonth()
                          .getTotalMonths());
          case TIMESTAMP, TIMESTAMPLOCALTZ, INTERVAL_DAY_TIME ->
              Times.of(source.getTypeInfo())::pack;
          default -> null;
        };
    // This one makes a new Text each time.
    boolean isFresh = source.getClass() == JavaStringObjectInspector.class;
    if (carry == null && (isFresh || !copies)) {
      return value -> value == null ? null : source.getPrimitiveWritableObject(value);
    }
    ObjectInspector carrier = Carriers.inspector(source.getTypeInfo());
    return value -> {
      Object writable = value == null ? null : source.getPrimitiveWritableObject(value);
      Object carried = writable == null || carry == null ? writable : carry.apply(writable);
      return copies ? ObjectInspectorUtils.copyToStandardObject(carried, carrier) : carried;
    };
  }

  private static UnaryOperator<Object> list(ListObjectInspector source, boolean copies) {
    UnaryOperator<Object> element = of(source.getListElementObjectInspector(), copies);
    return value -> {
      int length = value == null ? -1 : source.getListLength(value);
      if (length < 0) {
        return null;
      }
      List<Object> packed = new ArrayList<>(length);
      for (Object each : source.getList(value)) {
        packed.add(element.apply(each));
      }
      return packed;
    };
  }

  private static UnaryOperator<Object> map(MapObjectInspector source, boolean copies) {
    UnaryOperator<Object> key = of(source.getMapKeyObjectInspector(), copies);
    UnaryOperator<Object> mapped = of(source.getMapValueObjectInspector(), copies);
    return value -> {
      Map<?, ?> entries = value == null ? null : source.getMap(value);
      if (entries == null) {
        return null;
      }
      List<Object> packed = new ArrayList<>(entries.size());
      entries.forEach((k, v) -> packed.add(Arrays.asList(key.apply(k), mapped.apply(v))));
      return packed;
    };
  }

  private static UnaryOperator<Object> struct(StructObjectInspector source, boolean copies) {
    List<? extends StructField> fields = source.getAllStructFieldRefs();
    List<UnaryOperator<Object>> members =
        fields.stream().map(field -> of(field.getFieldObjectInspector(), copies)).toList();
    return value -> {
      if (value == null) {
        return null;
      }
      Object[] packed = new Object[Math.max(fields.size(), 1)];
      for (int i = 0; i < fields.size(); i++) {
        packed[i] = members.get(i).apply(source.getStructFieldData(value, fields.get(i)));
      }
      return Arrays.asList(packed);
    };
  }

  private static UnaryOperator<Object> union(UnionObjectInspector source, boolean copies) {
    List<UnaryOperator<Object>> members =
        source.getObjectInspectors().stream().map(member -> of(member, copies)).toList();
    return value -> {
      byte tag = value == null ? -1 : source.getTag(value);
      if (tag < 0) {
        return null;
      }
      Object[] packed = new Object[members.size() + 1];
      packed[0] = new ByteWritable(tag);
      packed[tag + 1] = members.get(tag).apply(source.getField(value));
      return Arrays.asList(packed);
    };
  }
}
