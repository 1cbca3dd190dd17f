package dev.ferry.hiveql.hudi;

import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.value.Sql;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** SQL that turns one column's carriers into DuckDB's own types, which Hudi's take, and back. */
final class Natural {
  private final Column column;
  private int variables;

  Natural(Column column) {
    this.column = column;
  }

  static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** The type as it comes back from a Hudi table, which has fewer than Hive. */
  static String storedType(TypeInfo type) {
    return type.getTypeName()
        .replaceAll("(?<=^|[<,:])(tiny|small)int(?=$|[>,])", "int")
        .replaceAll("(?<=^|[<,:])(var)?char\\(\\d+\\)", "string")
        .replaceAll("timestamp with local time zone(\\([^)]*\\))?", "timestamp");
  }

  /** With {@code zoned}, a timestamp becomes the instant of its reading in UTC, as Spark's is. */
  String of(String carrier, boolean zoned) {
    return of(carrier, column.type(), zoned);
  }

  private String of(String value, TypeInfo type, boolean zoned) {
    List<TypeInfo> parts = Carriers.partsOf(type);
    String each = "x" + variables++;
    return switch (Carriers.kindOf(type)) {
      case "TIMESTAMP", "TIMESTAMPLOCALTZ" ->
          "%s(CASE WHEN %2$s.nanos %% 1000 <> 0 THEN error(%3$s) ELSE %2$s.seconds * 1000000 + %2$s.nanos // 1000 END)"
              .formatted(
                  zoned ? "make_timestamptz" : "make_timestamp",
                  "(" + value + ")",
                  Sql.quoted(
                      "column " + column.name() + " has nanoseconds, which Hudi does not keep"));
      case "LIST" -> transformed(value, each, of(each, parts.get(0), zoned));
      case "MAP" -> {
        if (!storedType(parts.get(0)).equals("string")) {
          throw refusal("the keys of its maps are text");
        }
        String entry = "{'key': %s.k, 'value': %s}";
        yield "map_from_entries(%s)"
            .formatted(
                transformed(
                    value, each, entry.formatted(each, of(each + ".v", parts.get(1), zoned))));
      }
      case "STRUCT" -> {
        List<String> members = new ArrayList<>();
        for (String name : Carriers.namesOf(type)) {
          String member = "(" + value + ").f" + members.size();
          members.add(Sql.quoted(name) + ": " + of(member, parts.get(members.size()), zoned));
        }
        yield struct(value, members);
      }
      case "UNION", "VOID", "INTERVAL_YEAR_MONTH", "INTERVAL_DAY_TIME" ->
          throw refusal("it has no such type");
      default -> value;
    };
  }

  /** {@code natural} has the {@link #storedType} of the column's. */
  String carrierOf(String natural) {
    return "CAST(%s AS %s)"
        .formatted(carrierOf(natural, column.type()), Carriers.sqlType(column.type()));
  }

  private String carrierOf(String value, TypeInfo type) {
    List<TypeInfo> parts = Carriers.partsOf(type);
    String each = "x" + variables++;
    return switch (Carriers.kindOf(type)) {
      case "TIMESTAMP", "TIMESTAMPLOCALTZ" -> {
        String micros = "(epoch_us(%s) %% 1000000 + 1000000) %% 1000000".formatted(value);
        yield struct(
            value,
            List.of(
                "'seconds': (epoch_us(%s) - %s) // 1000000".formatted(value, micros),
                "'nanos': %s * 1000".formatted(micros)));
      }
      case "LIST" -> transformed(value, each, carrierOf(each, parts.get(0)));
      case "MAP" ->
          transformed(
              "map_entries(" + value + ")",
              each,
              "{'k': %s.key, 'v': %s}".formatted(each, carrierOf(each + ".value", parts.get(1))));
      case "STRUCT" -> {
        List<String> members = new ArrayList<>();
        for (String name : Carriers.namesOf(type)) {
          String member = "(" + value + ")." + identifier(name);
          members.add(
              "'f%d': %s".formatted(members.size(), carrierOf(member, parts.get(members.size()))));
        }
        yield struct(value, members);
      }
      default -> value;
    };
  }

  private static String transformed(String list, String each, String element) {
    return element.equals(each)
        ? list
        : "list_transform(%s, lambda %s: %s)".formatted(list, each, element);
  }

  private static String struct(String unlessNull, List<String> members) {
    return "CASE WHEN %s IS NOT NULL THEN {%s} END"
        .formatted(unlessNull, String.join(", ", members));
  }

  private Refusal refusal(String why) {
    return new Refusal(
        "column %s is %s, which a Hudi table cannot hold: %s"
            .formatted(column.name(), column.type().getTypeName(), why));
  }
}
