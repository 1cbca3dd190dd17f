package dev.ferry.hiveql.input;

import dev.ferry.api.SqlType;
import dev.ferry.api.Variant;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;

/** An Avro container file, through Avro's own reader. */
final class AvroData implements DataFile {
  private static final int MOST_DIGITS = 38;

  /** A schema as a SQL type, and the way from Avro's value to the one that fits that type. */
  private record Shape(SqlType type, UnaryOperator<Object> conversion) {
    Object convert(Object value) {
      return value == null ? null : conversion.apply(value);
    }
  }

  private final Path file;
  private final DataFileReader<Object> reader;
  private final Set<String> enclosing = new HashSet<>();
  private final List<Shape> shapes = new ArrayList<>();
  private int[] columns;
  private Object record;

  AvroData(Path file) throws IOException {
    this.file = file;
    reader = new DataFileReader<>(file.toFile(), new InFileOrder());
  }

  /** Avro's own maps lose the order of their entries. */
  private static final class InFileOrder extends GenericDatumReader<Object> {
    @Override
    protected Object newMap(Object old, int size) {
      return new LinkedHashMap<>();
    }
  }

  @Override
  public SqlType rowType() {
    Schema schema = reader.getSchema();
    if (schema.getType() != Schema.Type.RECORD) {
      throw new IllegalArgumentException("it holds values of type " + schema + ", and no records");
    }
    return shapeOf(schema).type();
  }

  @Override
  public void select(int[] wanted) {
    columns = wanted;
    reader.getSchema().getFields().forEach(field -> shapes.add(shapeOf(field.schema())));
  }

  @Override
  public boolean next(Object[] row) throws IOException {
    if (!reader.hasNext()) {
      // Avro takes half a block for the end.
      if (reader.previousSync() != Files.size(file)) {
        throw new IOException("it is cut short");
      }
      return false;
    }
    record = reader.next(record);
    for (int i = 0; i < columns.length; i++) {
      int at = columns[i];
      row[i] = at < 0 ? null : shapes.get(at).convert(((IndexedRecord) record).get(at));
    }
    return true;
  }

  private Shape shapeOf(Schema schema) {
    return switch (schema.getType()) {
      case NULL, STRING, ENUM -> new Shape(SqlType.VARCHAR, Object::toString);
      case BOOLEAN -> new Shape(SqlType.BOOLEAN, value -> value);
      case FLOAT -> new Shape(SqlType.FLOAT, value -> value);
      case DOUBLE -> new Shape(SqlType.DOUBLE, value -> value);
      case INT, LONG -> whole(schema);
      case BYTES, FIXED -> binary(schema);
      case ARRAY -> list(shapeOf(schema.getElementType()));
      case MAP -> map(shapeOf(schema.getValueType()));
      case RECORD -> struct(schema);
      case UNION -> union(schema);
    };
  }

  private static Shape whole(Schema schema) {
    String meaning = Objects.requireNonNullElse(schema.getProp("logicalType"), "");
    int digits = meaning.endsWith("-millis") ? 3 : meaning.endsWith("-micros") ? 6 : 9;
    ChronoUnit unit =
        digits == 3 ? ChronoUnit.MILLIS : digits == 6 ? ChronoUnit.MICROS : ChronoUnit.NANOS;
    // DuckDB has no zoned type of milliseconds.
    int kept = Math.max(digits, 6);
    return switch (meaning.replaceFirst("-(millis|micros|nanos)$", "")) {
      case "date" -> new Shape(SqlType.DATE, value -> LocalDate.ofEpochDay(count(value)));
      case "time" -> new Shape(SqlType.TIME, value -> LocalTime.MIDNIGHT.plus(count(value), unit));
      case "timestamp" ->
          new Shape(
              SqlType.time(SqlType.Id.TIMESTAMPTZ, kept),
              value -> Instant.EPOCH.plus(count(value), unit));
      case "local-timestamp" ->
          new Shape(
              SqlType.time(SqlType.Id.TIMESTAMP, kept),
              value ->
                  LocalDateTime.ofInstant(Instant.EPOCH.plus(count(value), unit), ZoneOffset.UTC));
      default ->
          new Shape(
              schema.getType() == Schema.Type.INT ? SqlType.INTEGER : SqlType.BIGINT,
              value -> value);
    };
  }

  private static long count(Object value) {
    return ((Number) value).longValue();
  }

  private static Shape binary(Schema schema) {
    if (!(schema.getLogicalType() instanceof LogicalTypes.Decimal decimal)) {
      return new Shape(SqlType.BLOB, AvroData::bytes);
    }
    if (decimal.getPrecision() > MOST_DIGITS) {
      throw new IllegalArgumentException("it has a DECIMAL of more than 38 digits");
    }
    return new Shape(
        SqlType.decimal(decimal.getPrecision(), decimal.getScale()),
        value -> new BigDecimal(new BigInteger(bytes(value)), decimal.getScale()));
  }

  private static byte[] bytes(Object value) {
    if (value instanceof GenericFixed fixed) {
      return fixed.bytes().clone();
    }
    ByteBuffer buffer = ((ByteBuffer) value).duplicate();
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }

  private static Shape list(Shape element) {
    return new Shape(
        SqlType.list(element.type()),
        value -> ((List<?>) value).stream().map(element::convert).toList());
  }

  private static Shape map(Shape values) {
    return new Shape(
        SqlType.map(SqlType.VARCHAR, values.type()),
        value -> {
          Map<String, Object> map = new LinkedHashMap<>();
          ((Map<?, ?>) value).forEach((key, each) -> map.put(key.toString(), values.convert(each)));
          return map;
        });
  }

  private Shape struct(Schema schema) {
    if (!enclosing.add(schema.getFullName())) {
      throw new IllegalArgumentException(
          "its record " + schema.getName() + " contains itself, which no SQL type can");
    }
    List<Shape> members = schema.getFields().stream().map(each -> shapeOf(each.schema())).toList();
    enclosing.remove(schema.getFullName());
    return new Shape(
        SqlType.struct(
            schema.getFields().stream().map(Schema.Field::name).toList(),
            members.stream().map(Shape::type).toList()),
        value -> {
          List<Object> converted = new ArrayList<>();
          for (int i = 0; i < members.size(); i++) {
            converted.add(members.get(i).convert(((IndexedRecord) value).get(i)));
          }
          return converted;
        });
  }

  private Shape union(Schema schema) {
    List<Schema> kinds =
        schema.getTypes().stream().filter(each -> each.getType() != Schema.Type.NULL).toList();
    if (kinds.size() < 2) {
      return shapeOf(kinds.isEmpty() ? Schema.create(Schema.Type.NULL) : kinds.get(0));
    }
    List<Shape> members = kinds.stream().map(this::shapeOf).toList();
    Schema present = Schema.createUnion(kinds);
    return new Shape(
        SqlType.union(
            kinds.stream().map(Schema::getName).toList(),
            members.stream().map(Shape::type).toList()),
        value -> {
          int tag = GenericData.get().resolveUnion(present, value);
          return new Variant(tag, members.get(tag).convert(value));
        });
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
