package dev.ferry.hiveql.format;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Partition;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BytesWritable;

/** A partition's values are kept as text, and Hive's cast gives them their columns' types. */
public final class PartitionValues {
  private PartitionValues() {}

  /** A Writable, or null for text that is not of the type, such as the default partition's. */
  public static Object typed(String text, TypeInfo type) {
    return ObjectInspectorConverters.getConverter(
            PrimitiveObjectInspectorFactory.javaStringObjectInspector, Carriers.writable(type))
        .convert(text);
  }

  static List<Object> typed(List<String> values, List<Field> columns) {
    List<Object> typed = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      typed.add(typed(values.get(i), columns.get(i).typeInfo()));
    }
    return typed;
  }

  /** As a folder's name has it. */
  public static String text(Object writable) {
    String text = writable == null ? "" : writable.toString();
    return text.isEmpty() ? Partition.DEFAULT : text;
  }

  static Object carrier(Object writable, TypeInfo type) {
    return Carriers.packer(Carriers.writable(type)).apply(writable);
  }

  /** An expression of the carrier's type, which is NULL for the default partition. */
  public static String sql(String text, TypeInfo type) {
    Object value = text.equals(Partition.DEFAULT) ? null : carrier(typed(text, type), type);
    return literal(value) + "::" + Carriers.sqlType(type);
  }

  static String literal(Object carrier) {
    if (carrier instanceof List<?> time) {
      return "{seconds: %s, nanos: %s}".formatted(time.get(0), time.get(1));
    }
    if (carrier instanceof BytesWritable bytes) {
      return "unhex('" + HexFormat.of().formatHex(bytes.copyBytes()) + "')";
    }
    return carrier == null ? "NULL" : Sql.quoted(carrier.toString());
  }
}
