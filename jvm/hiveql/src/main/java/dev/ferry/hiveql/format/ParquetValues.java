package dev.ferry.hiveql.format;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Sql;
import dev.ferry.hiveql.warehouse.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** SQL that turns what DuckDB reads from Parquet into carriers. */
final class ParquetValues {
  private static final String WHOLE = "U?(TINYINT|SMALLINT|INTEGER|BIGINT)";

  /** How DuckDB gives an INT96 without losing its range or its nanoseconds. */
  private static final DuckType INT96 = DuckType.parse("STRUCT(date DATE, time TIME_NS)");

  private final boolean isInUtc;
  private final boolean isJulian;
  private int variables;

  /** {@code isInUtc} says that Hive would not shift the files' INT96 timestamps. */
  ParquetValues(boolean isInUtc, boolean isJulian) {
    this.isJulian = isJulian;
    this.isInUtc = isInUtc;
  }

  /** Null where only Hive's own reader knows the answer. */
  String carrier(String value, DuckType own, TypeInfo type) {
    if (own.kind().equals("\"NULL\"")) {
      return absent(type);
    }
    List<TypeInfo> parts = Carriers.partsOf(type);
    return switch (Carriers.kindOf(type)) {
      case "LIST" -> own.kind().equals("LIST") ? list(value, own, parts.get(0)) : null;
      case "MAP" -> own.kind().equals("MAP") ? map(value, own, parts) : null;
      case "STRUCT" -> own.kind().equals("STRUCT") ? struct(value, own, type) : null;
      case "TIMESTAMP" -> timestamp(value, own);
      case "STRING", "VARCHAR", "CHAR" -> text(value, own, type);
      case "BINARY" ->
          own.kind().equals("VARCHAR") ? "encode(" + value + ")" : cast(value, own, "BLOB", type);
      case "BOOLEAN" -> cast(value, own, "BOOLEAN", type);
      case "BYTE", "SHORT", "INT", "LONG" -> cast(value, own, WHOLE, type);
      case "FLOAT" -> cast(value, own, "FLOAT|" + WHOLE, type);
      case "DOUBLE" -> cast(value, own, "DOUBLE|FLOAT|" + WHOLE, type);
      case "DECIMAL" -> cast(value, own, "DECIMAL.*|" + WHOLE, type);
      case "DATE" -> own.kind().equals("DATE") ? date(value) : null;
      default -> null;
    };
  }

  static String absent(TypeInfo type) {
    return "NULL::" + Carriers.sqlType(type);
  }

  /** As in Hive, a number that does not fit is NULL. */
  private static String cast(String value, DuckType own, String accepted, TypeInfo type) {
    return own.kind().matches(accepted)
        ? "TRY_CAST(" + value + " AS " + Carriers.sqlType(type) + ")"
        : null;
  }

  private static String text(String value, DuckType own, TypeInfo type) {
    String text =
        switch (own.kind()) {
          case "VARCHAR" -> value;
          case "JSON" -> value + "::VARCHAR";
          case "BLOB" -> "decode(" + value + ")";
          default -> null;
        };
    if (text == null || !(type instanceof BaseCharTypeInfo bounded)) {
      return text;
    }
    String cut = "left(" + text + ", " + bounded.getLength() + ")";
    return Carriers.kindOf(type).equals("CHAR") ? "rtrim(" + cut + ", ' ')" : cut;
  }

  /** The calendars drift apart by three days in four centuries, whose years begin in March. */
  private String date(String value) {
    if (!isJulian) {
      return value;
    }
    String year = "((4 * (" + value + " - DATE '0001-01-01') + 1235) // 1461)";
    return "CASE WHEN %1$s < DATE '1582-10-15' THEN %1$s - (%2$s // 100 - %2$s // 400 - 2)::INTEGER ELSE %1$s END"
        .formatted(value, year);
  }

  private String timestamp(String value, DuckType own) {
    if (own.equals(INT96)) {
      String nanos = "epoch_ns(struct_extract(" + value + ", 'time'))";
      String days = "(struct_extract(" + value + ", 'date') - DATE '1970-01-01')::BIGINT";
      return isInUtc
          ? time(value, days + " * 86400 + " + nanos + " // 1000000000", nanos + " % 1000000000")
          : null;
    }
    if (!own.kind().startsWith("TIMESTAMP")) {
      return null;
    }
    boolean isFine = own.kind().endsWith("_NS");
    String count = (isFine ? "epoch_ns(" : "epoch_us(") + value + ")";
    long unit = isFine ? 1_000_000_000 : 1_000_000;
    String rest = "((%s %% %d + %d) %% %d)".formatted(count, unit, unit, unit);
    return time(
        value, "(%s - %s) // %d".formatted(count, rest, unit), rest + " * " + 1_000_000_000 / unit);
  }

  private static String time(String value, String seconds, String nanos) {
    return unlessNull(
        value, "{seconds: (%s)::BIGINT, nanos: (%s)::INTEGER}".formatted(seconds, nanos));
  }

  private static String unlessNull(String value, String made) {
    return "CASE WHEN " + value + " IS NOT NULL THEN " + made + " END";
  }

  private String list(String value, DuckType own, TypeInfo elementType) {
    String each = "e" + variables++;
    String element = carrier(each, own.parts().get(0), elementType);
    return element == null
        ? null
        : "list_transform(%s, lambda %s: %s)".formatted(value, each, element);
  }

  private String map(String value, DuckType own, List<TypeInfo> parts) {
    String each = "e" + variables++;
    String key = carrier("struct_extract(" + each + ", 'key')", own.parts().get(0), parts.get(0));
    String mapped =
        carrier("struct_extract(" + each + ", 'value')", own.parts().get(1), parts.get(1));
    return key == null || mapped == null
        ? null
        : "list_transform(map_entries(%s), lambda %s: {k: %s, v: %s})"
            .formatted(value, each, key, mapped);
  }

  private String struct(String value, DuckType own, TypeInfo type) {
    List<String> members = new ArrayList<>();
    for (String name : Field.names(Field.membersOf(type))) {
      TypeInfo member = Carriers.partsOf(type).get(members.size());
      int at = indexOf(own.names(), name);
      String sql =
          at < 0
              ? absent(member)
              : carrier(
                  "struct_extract(" + value + ", " + Sql.quoted(own.names().get(at)) + ")",
                  own.parts().get(at),
                  member);
      if (sql == null) {
        return null;
      }
      members.add("f" + members.size() + ": " + sql);
    }
    return unlessNull(value, "{" + String.join(", ", members) + "}");
  }

  /** As Hive matches columns and fields: by name, in any case. */
  static int indexOf(List<String> names, String name) {
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }
}
