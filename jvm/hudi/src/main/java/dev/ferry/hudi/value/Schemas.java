package dev.ferry.hudi.value;

import dev.ferry.api.SqlType;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** SQL types as Avro's, laid out as Spark lays them out, and back. */
public final class Schemas {
  private static final int MOST_DIGITS = 38;

  /**
   * Marks a timestamp that has no zone, and is held as if it were in UTC. Avro has a type for one,
   * on which Apache's Python reader fails.
   */
  private static final String ZONE = "ferry.zone";

  private Schemas() {}

  /** The type without its NULL. */
  public static Schema required(Schema type) {
    if (!type.isUnion()) {
      return type;
    }
    List<Schema> others =
        type.getTypes().stream().filter(each -> each.getType() != Schema.Type.NULL).toList();
    return others.size() == 1 ? others.get(0) : type;
  }

  /** Such as "date", or empty. */
  public static String logicalName(Schema type) {
    return Objects.requireNonNullElse(type.getProp("logicalType"), "");
  }

  static int scaleOf(Schema decimal) {
    return decimal.getObjectProp("scale") instanceof Number scale ? scale.intValue() : 0;
  }

  static int precisionOf(Schema decimal) {
    return ((Number) decimal.getObjectProp("precision")).intValue();
  }

  /** The digits of a second that a time or timestamp has. */
  static int digitsOf(Schema type) {
    String name = logicalName(type);
    return name.endsWith("millis") ? 3 : name.endsWith("nanos") ? 9 : 6;
  }

  /** {@code column} is for messages. */
  public static SqlType toSql(Schema nullable, String column) {
    Schema type = required(nullable);
    String logical = logicalName(type);
    if (logical.equals("decimal") && precisionOf(type) <= MOST_DIGITS) {
      return SqlType.decimal(precisionOf(type), scaleOf(type));
    }
    return switch (logical.replaceFirst("-(millis|micros|nanos)$", "")) {
      case "decimal" -> throw refusal(column, "a DECIMAL of more than 38 digits");
      case "date" -> SqlType.DATE;
      case "time" -> SqlType.TIME;
      case "timestamp" ->
          SqlType.time(
              type.getProp(ZONE) == null ? SqlType.Id.TIMESTAMPTZ : SqlType.Id.TIMESTAMP,
              Math.max(6, digitsOf(type)));
      case "local-timestamp" -> SqlType.time(SqlType.Id.TIMESTAMP, Math.max(6, digitsOf(type)));
      default -> plainToSql(type, column);
    };
  }

  private static SqlType plainToSql(Schema type, String column) {
    return switch (type.getType()) {
      case BOOLEAN -> SqlType.BOOLEAN;
      case INT, NULL -> SqlType.INTEGER;
      case LONG -> SqlType.BIGINT;
      case FLOAT -> SqlType.FLOAT;
      case DOUBLE -> SqlType.DOUBLE;
      case STRING, ENUM -> SqlType.VARCHAR;
      case BYTES, FIXED -> SqlType.BLOB;
      case ARRAY -> SqlType.list(toSql(type.getElementType(), column));
      case MAP -> SqlType.map(SqlType.VARCHAR, toSql(type.getValueType(), column));
      case RECORD -> columnsOf(type.getFields());
      case UNION -> throw refusal(column, "a union of several types");
    };
  }

  public static SqlType columnsOf(List<Schema.Field> fields) {
    return SqlType.struct(
        fields.stream().map(Schema.Field::name).toList(),
        fields.stream().map(each -> toSql(each.schema(), each.name())).toList());
  }

  private static Failure refusal(String column, String what) {
    return new Failure(Status.UNSUPPORTED, "column " + column + " is " + what);
  }

  /** A table's schema, in which every column may be NULL. {@code columns} is a STRUCT. */
  public static Schema record(String table, SqlType columns) {
    String name = table.replaceAll("\\W", "_").replaceFirst("^(?=\\d|$)", "_");
    return record(name + "_record", "hoodie." + name, columns, null);
  }

  private static Schema record(String name, String space, SqlType members, String column) {
    List<Schema.Field> fields = new ArrayList<>();
    Set<String> seen = new TreeSet<>();
    for (int i = 0; i < members.names().size(); i++) {
      String member = members.names().get(i);
      String path = column == null ? member : column + "." + member;
      if (!seen.add(member.toLowerCase(Locale.ROOT))) {
        throw refusal(path, "there twice");
      }
      fields.add(field(member, members.child(i), space + "." + name, path));
    }
    return Schema.createRecord(name, null, space, false, fields);
  }

  /** A field that may be NULL, for the record whose full name is {@code owner}. */
  public static Schema.Field field(String name, SqlType type, String owner, String column) {
    if (!name.matches("[A-Za-z_]\\w*")) {
      throw new Failure(
          Status.UNSUPPORTED,
          "column '%s' cannot be in a Hudi table, whose names have only letters, digits and _, and"
                  .formatted(column)
              + " no digit first. Rename it");
    }
    return new Schema.Field(
        name, nullable(type, name, owner, column), null, JsonProperties.NULL_VALUE);
  }

  private static Schema nullable(SqlType type, String name, String owner, String column) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), toAvro(type, name, owner, column));
  }

  private static Schema toAvro(SqlType type, String name, String owner, String column) {
    return switch (type.id()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case NULL, TINYINT, SMALLINT, INTEGER, UTINYINT, USMALLINT -> Schema.create(Schema.Type.INT);
      case BIGINT, UINTEGER -> Schema.create(Schema.Type.LONG);
      case UBIGINT -> decimal(20, 0, owner + "." + name);
      case HUGEINT, UHUGEINT -> decimal(MOST_DIGITS, 0, owner + "." + name);
      case DECIMAL -> decimal(type.precision(), type.scale(), owner + "." + name);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case VARCHAR, ENUM, UUID -> Schema.create(Schema.Type.STRING);
      case BLOB, FIXED_BINARY -> Schema.create(Schema.Type.BYTES);
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP, TIMESTAMPTZ -> {
        Schema micros = LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
        if (type.id() == SqlType.Id.TIMESTAMP) {
          micros.addProp(ZONE, "none");
        }
        yield micros;
      }
      case LIST, ARRAY -> Schema.createArray(nullable(type.child(0), name, owner, column));
      case MAP -> {
        if (type.child(0).id() != SqlType.Id.VARCHAR) {
          throw refusal(column, type + ", and the keys of a Hudi table's maps are text");
        }
        yield Schema.createMap(nullable(type.child(1), name, owner, column));
      }
      case STRUCT -> record(name, owner, type, column);
      case TIME, DURATION, INTERVAL, UNION, ANY ->
          throw refusal(column, type + ", which a Hudi table cannot hold. Make it VARCHAR");
    };
  }

  private static Schema decimal(int precision, int scale, String space) {
    int bytes = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE).bitLength() / Byte.SIZE + 1;
    return LogicalTypes.decimal(precision, scale)
        .addToSchema(Schema.createFixed("fixed", null, space, bytes));
  }

  /** As other readers take it, to whom all the timestamps that ferry wrote are instants. */
  public static Schema forOthers(Schema schema) {
    return new Schema.Parser().parse(schema.toString().replace(",\"" + ZONE + "\":\"none\"", ""));
  }

  /** A record of the same name as {@code like}, with copies of {@code fields}. */
  public static Schema withFields(Schema like, List<Schema.Field> fields) {
    return Schema.createRecord(
        like.getName(),
        like.getDoc(),
        like.getNamespace(),
        false,
        fields.stream().map(each -> new Schema.Field(each, each.schema())).toList());
  }

  /** Null if there is none, in any letter case. */
  public static Schema.Field find(Schema record, String name) {
    return record.getFields().stream()
        .filter(each -> each.name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(null);
  }
}
