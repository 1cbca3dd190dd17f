package dev.ferry.hiveql.format;

import dev.ferry.hiveql.value.Carriers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.Writable;

/** Any SerDe. As in Hive, its columns are the table's by position, and are cast to their types. */
final class SerDeDecoder implements Decoder {
  private record Taken(int place, StructField field, UnaryOperator<Object> packer) {}

  private final Deserializer serde;
  private final StructObjectInspector inspector;
  private final List<Taken> taken = new ArrayList<>();

  /** {@code types} are of the table's columns, and {@code wanted} may name others beyond them. */
  SerDeDecoder(Deserializer serde, List<TypeInfo> types, int[] wanted) throws SerDeException {
    this.serde = serde;
    inspector = (StructObjectInspector) serde.getObjectInspector();
    List<? extends StructField> fields = inspector.getAllStructFieldRefs();
    for (int place = 0; place < wanted.length; place++) {
      if (wanted[place] < Math.min(fields.size(), types.size())) {
        StructField field = fields.get(wanted[place]);
        taken.add(
            new Taken(
                place, field, packer(field.getFieldObjectInspector(), types.get(wanted[place]))));
      }
    }
  }

  private static UnaryOperator<Object> packer(ObjectInspector source, TypeInfo type) {
    if (source.getTypeName().equalsIgnoreCase(type.getTypeName())) {
      return Carriers.packer(source);
    }
    Converter converter = ObjectInspectorConverters.getConverter(source, Carriers.writable(type));
    UnaryOperator<Object> packer = Carriers.packer(Carriers.writable(type));
    return value -> packer.apply(converter.convert(value));
  }

  @Override
  public void decode(Writable record, Object[] row) throws SerDeException {
    Object struct = serde.deserialize(record);
    for (Taken each : taken) {
      row[each.place] =
          struct == null
              ? null
              : each.packer.apply(inspector.getStructFieldData(struct, each.field));
    }
  }
}
