package dev.ferry.hudi.value;

import dev.ferry.api.SqlType;
import dev.ferry.runtime.error.Failure;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;

/** ferry's values as Avro's, for a column whose type holds all of them. */
public final class ToAvro {
  private static final long NANOS = 1_000_000_000L;
  private static final Map<SqlType.Id, Integer> INTEGER_DIGITS =
      Map.of(
          SqlType.Id.TINYINT,
          3,
          SqlType.Id.UTINYINT,
          3,
          SqlType.Id.SMALLINT,
          5,
          SqlType.Id.USMALLINT,
          5,
          SqlType.Id.INTEGER,
          10,
          SqlType.Id.UINTEGER,
          10,
          SqlType.Id.BIGINT,
          19,
          SqlType.Id.UBIGINT,
          20,
          SqlType.Id.HUGEINT,
          38,
          SqlType.Id.UHUGEINT,
          38);

  private final String column;
  private final boolean isInferred;

  private ToAvro(String column, boolean isInferred) {
    this.column = column;
    this.isInferred = isInferred;
  }

  /**
   * Null if the types do not fit. Where the source's type {@code isInferred} from JSON, it says
   * little, so each value is checked in its place.
   */
  public static UnaryOperator<Object> of(
      SqlType from, Schema to, String column, boolean isInferred) {
    return new ToAvro(column, isInferred).nullable(from, to);
  }

  private UnaryOperator<Object> nullable(SqlType from, Schema to) {
    UnaryOperator<Object> convert =
        from.id() == SqlType.Id.NULL ? value -> value : required(from, Schemas.required(to));
    if (convert == null) {
      return null;
    }
    boolean isNullable = to.isNullable();
    return value -> {
      if (value == null && !isNullable) {
        throw Failure.badValue("column " + column + " is NULL, which the table does not allow");
      }
      return value == null ? null : convert.apply(value);
    };
  }

  private UnaryOperator<Object> required(SqlType from, Schema to) {
    SqlType target = Schemas.toSql(to, column);
    UnaryOperator<Object> exact = holds(target, from) ? converter(from, to, target) : null;
    return exact == null && isInferred ? checked(from, to, target) : exact;
  }

  private static boolean holds(SqlType to, SqlType from) {
    int digits = INTEGER_DIGITS.getOrDefault(from.id(), Integer.MAX_VALUE);
    return switch (to.id()) {
      case INTEGER -> digits <= 5 || from.id() == SqlType.Id.INTEGER;
      case BIGINT -> digits <= 19;
      case DOUBLE ->
          digits <= 10 || from.id() == SqlType.Id.FLOAT || from.id() == SqlType.Id.DOUBLE;
      case DECIMAL ->
          from.id() == SqlType.Id.DECIMAL
              ? from.scale() <= to.scale()
                  && from.precision() - from.scale() <= to.precision() - to.scale()
              : digits <= to.precision() - to.scale();
      case VARCHAR ->
          from.id() == SqlType.Id.VARCHAR
              || from.id() == SqlType.Id.ENUM
              || from.id() == SqlType.Id.UUID;
      case BLOB -> from.id() == SqlType.Id.BLOB || from.id() == SqlType.Id.FIXED_BINARY;
      case TIMESTAMP, TIMESTAMPTZ ->
          from.id() == SqlType.Id.TIMESTAMP || from.id() == SqlType.Id.TIMESTAMPTZ;
      case LIST -> from.id() == SqlType.Id.LIST || from.id() == SqlType.Id.ARRAY;
      case MAP -> from.id() == SqlType.Id.MAP && from.child(0).id() == SqlType.Id.VARCHAR;
      default -> from.id() == to.id();
    };
  }

  private UnaryOperator<Object> converter(SqlType from, Schema to, SqlType target) {
    long unit = NANOS / (long) Math.pow(10, Schemas.digitsOf(to));
    return switch (target.id()) {
      case INTEGER -> value -> value instanceof Integer ? value : ((Number) value).intValue();
      case BIGINT -> value -> value instanceof Long ? value : (Object) ((Number) value).longValue();
      case DOUBLE ->
          value -> value instanceof Double ? value : (Object) ((Number) value).doubleValue();
      case DECIMAL -> value -> decimal(value, to, target);
      case VARCHAR ->
          to.getType() == Schema.Type.ENUM ? value -> label(value, to) : Object::toString;
      case BLOB -> value -> bytes((byte[]) value, to);
      case DATE -> value -> Math.toIntExact(((LocalDate) value).toEpochDay());
      case TIME -> value -> time((LocalTime) value, unit, to);
      case TIMESTAMP, TIMESTAMPTZ -> value -> timestamp(value, unit);
      case LIST -> within(nullable(from.child(0), to.getElementType()), FromAvro::list);
      case MAP -> within(nullable(from.child(1), to.getValueType()), FromAvro::map);
      case STRUCT -> struct(from, to);
      default -> value -> value;
    };
  }

  private static UnaryOperator<Object> within(
      UnaryOperator<Object> inner, UnaryOperator<UnaryOperator<Object>> outer) {
    return inner == null ? null : outer.apply(inner);
  }

  private UnaryOperator<Object> struct(SqlType from, Schema to) {
    List<Schema.Field> fields = from.names().stream().map(name -> Schemas.find(to, name)).toList();
    List<UnaryOperator<Object>> members = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      members.add(fields.get(i) == null ? null : nullable(from.child(i), fields.get(i).schema()));
    }
    boolean lacksSome =
        to.getFields().stream()
            .anyMatch(
                each -> !fields.contains(each) && !(isInferred && each.schema().isNullable()));
    if (lacksSome || members.contains(null)) {
      return null;
    }
    return value -> {
      GenericData.Record made = new GenericData.Record(to);
      for (int i = 0; i < members.size(); i++) {
        made.put(fields.get(i).pos(), members.get(i).apply(((List<?>) value).get(i)));
      }
      return made;
    };
  }

  private UnaryOperator<Object> checked(SqlType from, Schema to, SqlType target) {
    if (!from.children().isEmpty()) {
      return from.id() == SqlType.Id.STRUCT && target.id() == SqlType.Id.MAP
          ? membersAsMap(from, to)
          : null;
    }
    UnaryOperator<Object> own = converter(target, to, target);
    return value -> {
      try {
        return own.apply(parse(value, target));
      } catch (ArithmeticException | NumberFormatException | DateTimeParseException e) {
        throw misfit(value, target);
      }
    };
  }

  private UnaryOperator<Object> membersAsMap(SqlType from, Schema to) {
    List<UnaryOperator<Object>> members =
        from.children().stream().map(each -> nullable(each, to.getValueType())).toList();
    if (members.stream().anyMatch(Objects::isNull)) {
      return null;
    }
    return value -> {
      Map<String, Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < members.size(); i++) {
        Object item = ((List<?>) value).get(i);
        if (item != null) {
          entries.put(from.names().get(i), members.get(i).apply(item));
        }
      }
      return entries;
    };
  }

  private Object parse(Object value, SqlType target) {
    String text = value.toString();
    return switch (target.id()) {
      case INTEGER -> new BigDecimal(text).intValueExact();
      case BIGINT -> new BigDecimal(text).longValueExact();
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case VARCHAR -> text;
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP, TIMESTAMPTZ ->
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text.replace(' ', 'T'), Instant::from, LocalDateTime::from);
      default -> throw misfit(value, target);
    };
  }

  private Failure misfit(Object value, Object target) {
    return Failure.badValue(
        "column " + column + ": " + Failure.doesNotFit(value, target).getMessage());
  }

  private Object label(Object value, Schema to) {
    if (!to.hasEnumSymbol(value.toString())) {
      throw misfit(value, to.getEnumSymbols());
    }
    return new GenericData.EnumSymbol(to, value.toString());
  }

  private Object bytes(byte[] value, Schema to) {
    if (to.getType() == Schema.Type.BYTES) {
      return ByteBuffer.wrap(value);
    }
    if (value.length != to.getFixedSize()) {
      throw misfit("a value of " + value.length + " bytes", to.getFixedSize() + " bytes");
    }
    return new GenericData.Fixed(to, value);
  }

  private Object decimal(Object value, Schema to, SqlType target) {
    BigDecimal given =
        value instanceof BigDecimal decimal
            ? decimal
            : value instanceof BigInteger whole
                ? new BigDecimal(whole)
                : BigDecimal.valueOf(((Number) value).longValue());
    BigDecimal scaled = given.setScale(target.scale());
    if (scaled.precision() > target.precision()) {
      throw misfit(value, target);
    }
    byte[] digits = scaled.unscaledValue().toByteArray();
    if (to.getType() == Schema.Type.BYTES) {
      return ByteBuffer.wrap(digits);
    }
    byte[] padded = new byte[to.getFixedSize()];
    int start = padded.length - digits.length;
    Arrays.fill(padded, 0, start, (byte) (digits[0] >> 7));
    System.arraycopy(digits, 0, padded, start, digits.length);
    return new GenericData.Fixed(to, padded);
  }

  private Object time(LocalTime value, long unit, Schema to) {
    if (value.toNanoOfDay() % unit != 0) {
      throw misfit(value, Schemas.logicalName(to));
    }
    long count = value.toNanoOfDay() / unit;
    return to.getType() == Schema.Type.INT ? (Object) (int) count : (Object) count;
  }

  private Object timestamp(Object value, long unit) {
    Instant instant =
        value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) value;
    if (instant.getNano() % unit != 0) {
      throw misfit(value, "the table's timestamps, which have fewer digits of a second");
    }
    return Math.multiplyExact(instant.getEpochSecond(), NANOS / unit) + instant.getNano() / unit;
  }
}
