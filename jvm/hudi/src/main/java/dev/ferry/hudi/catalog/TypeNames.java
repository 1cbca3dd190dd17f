package dev.ferry.hudi.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ferry.api.SqlType;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The types of a Hudi table's columns, as Hive and Spark write them. */
public final class TypeNames {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private TypeNames() {}

  /** Hive 2 cannot read Hudi's timestamps, so they may be declared as their numbers. */
  public static String inHive(SqlType type, boolean hasTimestamps) {
    return switch (type.id()) {
      case INTEGER -> "int";
      case BIGINT, TIME -> "bigint";
      case TIMESTAMP, TIMESTAMPTZ -> hasTimestamps ? "timestamp" : "bigint";
      case LIST -> "array<" + inHive(type.child(0), hasTimestamps) + ">";
      case MAP -> "map<string," + inHive(type.child(1), hasTimestamps) + ">";
      case STRUCT ->
          IntStream.range(0, type.names().size())
              .mapToObj(
                  i -> lower(type.names().get(i)) + ":" + inHive(type.child(i), hasTimestamps))
              .collect(Collectors.joining(",", "struct<", ">"));
      default -> inBoth(type);
    };
  }

  static JsonNode inSpark(SqlType type) {
    ObjectNode nested = JSON.objectNode();
    return switch (type.id()) {
      case BIGINT, TIME -> JSON.textNode("long");
      case TIMESTAMP -> JSON.textNode("timestamp_ntz");
      case TIMESTAMPTZ -> JSON.textNode("timestamp");
      case LIST ->
          nested
              .put("type", "array")
              .put("containsNull", true)
              .set("elementType", inSpark(type.child(0)));
      case MAP ->
          nested
              .put("type", "map")
              .put("keyType", "string")
              .put("valueContainsNull", true)
              .set("valueType", inSpark(type.child(1)));
      case STRUCT -> {
        ArrayNode fields = nested.put("type", "struct").putArray("fields");
        for (int i = 0; i < type.names().size(); i++) {
          ObjectNode field = fields.addObject().put("name", type.names().get(i));
          field.put("nullable", true).set("type", inSpark(type.child(i)));
          field.putObject("metadata");
        }
        yield nested;
      }
      default -> JSON.textNode(inBoth(type));
    };
  }

  private static String inBoth(SqlType type) {
    return switch (type.id()) {
      case VARCHAR -> "string";
      case BLOB -> "binary";
      case DECIMAL -> "decimal(" + type.precision() + "," + type.scale() + ")";
      default -> lower(type.id().name());
    };
  }

  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
