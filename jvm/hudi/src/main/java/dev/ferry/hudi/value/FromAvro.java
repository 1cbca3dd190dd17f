package dev.ferry.hudi.value;

import dev.ferry.api.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;

/** Avro's values as those that ferry writes for {@link Schemas#toSql}. */
public final class FromAvro {
  private static final long NANOS = 1_000_000_000L;

  private FromAvro() {}

  /** It keeps null. */
  public static UnaryOperator<Object> of(Schema type) {
    UnaryOperator<Object> convert = ofRequired(Schemas.required(type));
    return value -> value == null ? null : convert.apply(value);
  }

  // A value that Hudi takes from a partition's path comes as one of Java's own classes.
  private static UnaryOperator<Object> ofRequired(Schema type) {
    SqlType sql = Schemas.toSql(type, type.getName());
    long perSecond = (long) Math.pow(10, Schemas.digitsOf(type));
    return switch (sql.id()) {
      case VARCHAR -> Object::toString;
      case BLOB -> FromAvro::bytesOf;
      case DECIMAL -> value -> decimalOf(value, sql.scale());
      case DATE ->
          value ->
              value instanceof java.sql.Date date
                  ? date.toLocalDate()
                  : value instanceof Number days ? LocalDate.ofEpochDay(days.longValue()) : value;
      case TIME ->
          value -> LocalTime.ofNanoOfDay(((Number) value).longValue() * (NANOS / perSecond));
      case TIMESTAMPTZ -> value -> instantOf(value, perSecond);
      case TIMESTAMP ->
          value -> LocalDateTime.ofInstant(instantOf(value, perSecond), ZoneOffset.UTC);
      case LIST -> list(of(type.getElementType()));
      case MAP -> map(of(type.getValueType()));
      case STRUCT -> struct(type.getFields().stream().map(each -> of(each.schema())).toList());
      default -> value -> value;
    };
  }

  static byte[] bytesOf(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return value instanceof GenericFixed fixed ? fixed.bytes() : (byte[]) value;
  }

  private static BigDecimal decimalOf(Object value, int scale) {
    return value instanceof BigDecimal decimal
        ? decimal
        : new BigDecimal(new BigInteger(bytesOf(value)), scale);
  }

  private static Instant instantOf(Object value, long perSecond) {
    if (value instanceof java.sql.Timestamp timestamp) {
      return timestamp.toLocalDateTime().toInstant(ZoneOffset.UTC);
    }
    long count = ((Number) value).longValue();
    return Instant.ofEpochSecond(
        Math.floorDiv(count, perSecond), Math.floorMod(count, perSecond) * (NANOS / perSecond));
  }

  static UnaryOperator<Object> list(UnaryOperator<Object> element) {
    return value -> {
      List<Object> items = new ArrayList<>(((Collection<?>) value).size());
      ((Collection<?>) value).forEach(item -> items.add(element.apply(item)));
      return items;
    };
  }

  static UnaryOperator<Object> map(UnaryOperator<Object> each) {
    return value -> {
      Map<String, Object> entries = new LinkedHashMap<>();
      ((Map<?, ?>) value).forEach((key, item) -> entries.put(key.toString(), each.apply(item)));
      return entries;
    };
  }

  private static UnaryOperator<Object> struct(List<UnaryOperator<Object>> members) {
    return value -> {
      Object[] row = new Object[members.size()];
      Arrays.setAll(row, i -> members.get(i).apply(((IndexedRecord) value).get(i)));
      return Arrays.asList(row);
    };
  }
}
