package dev.ferry.hudi.source;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.AvroSchemaUtils;
import org.apache.hudi.exception.HoodieException;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;

/** Makes Avro records of a Parquet file's rows. Names match in any case, as they do in Hive. */
final class Records extends RecordMaterializer<IndexedRecord> {
  private final GroupConverter root;
  private IndexedRecord current;

  /** It refuses a column of {@code stored} that cannot be read as its field of {@code wanted}. */
  Records(GroupType stored, Schema wanted) {
    root = struct(stored, wanted, "", value -> current = (IndexedRecord) value);
  }

  @Override
  public IndexedRecord getCurrentRecord() {
    return current;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }

  /** Null if there is none. */
  static Schema.Field fieldNamed(Schema record, String name) {
    Schema.Field exact = record.getField(name);
    return exact != null
        ? exact
        : record.getFields().stream()
            .filter(field -> field.name().equalsIgnoreCase(name))
            .findFirst()
            .orElse(null);
  }

  /** Builds one value each time that its group of columns occurs. */
  private static final class Group<T> extends GroupConverter {
    private final List<Converter> children = new ArrayList<>();
    private final Supplier<T> create;
    private final Consumer<? super T> out;
    private T value;

    Group(Supplier<T> create, Consumer<? super T> out) {
      this.create = create;
      this.out = out;
    }

    @Override
    public Converter getConverter(int index) {
      return children.get(index);
    }

    @Override
    public void start() {
      value = create.get();
    }

    @Override
    public void end() {
      out.accept(value);
    }
  }

  private static Converter field(Type stored, Schema wanted, String path, Consumer<Object> out) {
    if (stored.isRepetition(Type.Repetition.REPEATED)) {
      throw mismatch(stored, wanted, path);
    }
    return value(stored, wanted, path, out);
  }

  private static Converter value(Type stored, Schema nullable, String path, Consumer<Object> out) {
    Schema wanted = AvroSchemaUtils.getNonNullTypeFromUnion(nullable);
    Converter made =
        stored.isPrimitive()
            ? Leaves.converter(stored.asPrimitiveType(), wanted, out)
            : nested(stored.asGroupType(), wanted, path, out);
    if (made == null) {
      throw mismatch(stored, wanted, path);
    }
    return made;
  }

  private static Converter nested(
      GroupType stored, Schema wanted, String path, Consumer<Object> out) {
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    boolean isList = meaning instanceof ListLogicalTypeAnnotation;
    boolean isMap =
        meaning instanceof MapLogicalTypeAnnotation || meaning instanceof MapKeyValueTypeAnnotation;
    return switch (wanted.getType()) {
      case ARRAY -> isList ? list(stored, wanted, path, out) : null;
      case MAP -> isMap ? map(stored.getType(0).asGroupType(), wanted, path, out) : null;
      case RECORD -> isList || isMap ? null : struct(stored, wanted, path + ".", out);
      default -> null;
    };
  }

  private static GroupConverter struct(
      GroupType stored, Schema wanted, String prefix, Consumer<Object> out) {
    Group<IndexedRecord> record = new Group<>(() -> new GenericData.Record(wanted), out);
    for (Type column : stored.getFields()) {
      Schema.Field field = fieldNamed(wanted, column.getName());
      String path = prefix + column.getName();
      if (field == null) {
        throw new HoodieException("column " + path + " is not in the table's schema");
      }
      int position = field.pos();
      record.children.add(
          field(column, field.schema(), path, value -> record.value.put(position, value)));
    }
    return record;
  }

  private static Converter list(
      GroupType stored, Schema wanted, String path, Consumer<Object> out) {
    Group<Collection<Object>> list = new Group<>(() -> new GenericData.Array<>(0, wanted), out);
    Type repeated = stored.getType(0);
    Schema element = wanted.getElementType();
    // Parquet's rules for the lists of older writers, which have no group around an element.
    if (repeated.isPrimitive()
        || repeated.asGroupType().getFieldCount() > 1
        || repeated.getName().equals("array")
        || repeated.getName().equals(stored.getName() + "_tuple")) {
      list.children.add(value(repeated, element, path, value -> list.value.add(value)));
      return list;
    }
    Group<Object[]> slot = new Group<>(() -> new Object[1], held -> list.value.add(held[0]));
    Type inner = repeated.asGroupType().getType(0);
    slot.children.add(field(inner, element, path, value -> slot.value[0] = value));
    list.children.add(slot);
    return list;
  }

  private static Converter map(GroupType pairs, Schema wanted, String path, Consumer<Object> out) {
    Group<Map<Object, Object>> map = new Group<>(LinkedHashMap::new, out);
    Group<Object[]> pair =
        new Group<>(() -> new Object[2], held -> map.value.put(held[0], held[1]));
    Schema text = Schema.create(Schema.Type.STRING);
    pair.children.add(field(pairs.getType(0), text, path, key -> pair.value[0] = key));
    pair.children.add(
        field(pairs.getType(1), wanted.getValueType(), path, value -> pair.value[1] = value));
    map.children.add(pair);
    return map;
  }

  private static HoodieException mismatch(Type stored, Schema wanted, String path) {
    String found = stored.toString().replaceAll("\\s+", " ");
    String name =
        wanted.getLogicalType() instanceof LogicalTypes.Decimal decimal
            ? "decimal(" + decimal.getPrecision() + "," + decimal.getScale() + ")"
            : wanted.getLogicalType() != null
                ? wanted.getLogicalType().getName()
                : wanted.getType().getName();
    return new HoodieException(
        "column " + path + " is stored as `" + found + "`, which Hudi cannot read as " + name);
  }
}
