package dev.ferry.hiveql.warehouse;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.ferry.hiveql.syntax.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Tables and databases as the JSON files that are stored. */
final class Documents {
  static final int VERSION = 1;

  private final Path root;

  Documents(Path root) {
    this.root = root;
  }

  /** A path inside the warehouse is relative, so that the warehouse can be moved or copied. */
  String stored(Path path) {
    return (path.startsWith(root) ? root.relativize(path) : path).toString();
  }

  private <T> T read(Path file, Function<JsonObject, T> reading) throws IOException {
    String text = Files.readString(file);
    int version;
    try {
      JsonObject document = JsonParser.parseString(text).getAsJsonObject();
      version = document.get("version").getAsInt();
      if (version <= VERSION) {
        return reading.apply(document);
      }
    } catch (RuntimeException e) {
      throw new Refusal(file + " is damaged: " + e.getMessage());
    }
    throw newer(file, version);
  }

  static Refusal newer(Path file, int version) {
    return new Refusal(
        "%s has format version %d, and this ferry reads up to %d. Use a newer ferry"
            .formatted(file, version, VERSION));
  }

  Database readDatabase(String name, Path file) throws IOException {
    return read(
        file,
        json ->
            new Database(
                name,
                text(json, "comment"),
                root.resolve(text(json, "location")),
                text(json, "owner"),
                map(json.get("properties"))));
  }

  String write(Database database) {
    JsonObject json = new JsonObject();
    json.addProperty("version", VERSION);
    json.addProperty("comment", database.comment());
    json.addProperty("location", stored(database.location()));
    json.addProperty("owner", database.owner());
    json.add("properties", object(database.properties()));
    return json + "\n";
  }

  Table readTable(TableName name, Path file) throws IOException {
    return read(file, json -> table(name, json));
  }

  private Table table(TableName name, JsonObject json) {
    Table table = new Table();
    table.name = name;
    table.owner = text(json, "owner");
    table.created = json.get("created").getAsLong();
    table.storage = storage(json.getAsJsonObject("storage"));
    table.properties.putAll(map(json.get("properties")));
    if (json.has("view")) {
      JsonObject view = json.getAsJsonObject("view");
      table.view =
          new Table.View(text(view, "query"), text(view, "database"), texts(view.get("selected")));
      return table;
    }
    table.location = root.resolve(text(json, "location"));
    table.partitionColumns = list(json.get("partition_columns"), Documents::field);
    if (json.has("not_null")) {
      table.required.addAll(texts(json.get("not_null")));
    }
    if (json.has("buckets")) {
      JsonObject buckets = json.getAsJsonObject("buckets");
      table.buckets =
          new Buckets(
              texts(buckets.get("columns")),
              list(
                  buckets.get("order"),
                  key ->
                      new Buckets.Order(text(key, "column"), key.get("ascending").getAsBoolean())),
              buckets.get("count").getAsInt());
    }
    list(
            json.get("partitions"),
            part ->
                new Partition(
                    texts(part.get("values")),
                    root.resolve(text(part, "location")),
                    part.has("storage") ? storage(part.getAsJsonObject("storage")) : table.storage,
                    part.get("created").getAsLong()))
        .forEach(table::put);
    return table;
  }

  String write(Table table) {
    JsonObject json = new JsonObject();
    json.addProperty("version", VERSION);
    json.addProperty("owner", table.owner);
    json.addProperty("created", table.created);
    json.add("storage", json(table.storage));
    json.add("properties", object(table.properties));
    if (table.view != null) {
      JsonObject view = new JsonObject();
      view.addProperty("query", table.view.query());
      view.addProperty("database", table.view.database());
      view.add("selected", array(table.view.selected(), JsonPrimitive::new));
      json.add("view", view);
      return json + "\n";
    }
    json.addProperty("location", stored(table.location));
    json.add("partition_columns", array(table.partitionColumns, Documents::json));
    json.add("not_null", array(table.required, JsonPrimitive::new));
    if (table.buckets.any()) {
      json.add("buckets", json(table.buckets));
    }
    json.add("partitions", array(table.partitions.values(), part -> json(part, table.storage)));
    return json + "\n";
  }

  private JsonObject json(Partition partition, Storage usual) {
    JsonObject json = new JsonObject();
    json.add("values", array(partition.values(), JsonPrimitive::new));
    json.addProperty("location", stored(partition.location()));
    json.addProperty("created", partition.created());
    if (!partition.storage().equals(usual)) {
      json.add("storage", json(partition.storage()));
    }
    return json;
  }

  private static JsonObject json(Buckets buckets) {
    JsonObject json = new JsonObject();
    json.add("columns", array(buckets.columns(), JsonPrimitive::new));
    json.add("order", array(buckets.order(), Documents::json));
    json.addProperty("count", buckets.count());
    return json;
  }

  private static JsonObject json(Buckets.Order key) {
    JsonObject json = new JsonObject();
    json.addProperty("column", key.column());
    json.addProperty("ascending", key.ascending());
    return json;
  }

  private static JsonObject json(Storage storage) {
    JsonObject json = new JsonObject();
    json.add("columns", array(storage.columns(), Documents::json));
    json.addProperty("serde", storage.serde());
    json.add("serde_properties", object(storage.serdeProperties()));
    json.addProperty("input_format", storage.inputFormat());
    json.addProperty("output_format", storage.outputFormat());
    return json;
  }

  private static JsonObject json(Field field) {
    JsonObject json = new JsonObject();
    json.addProperty("name", field.name());
    json.addProperty("type", field.type());
    if (field.comment() != null) {
      json.addProperty("comment", field.comment());
    }
    return json;
  }

  private static Storage storage(JsonObject json) {
    return new Storage(
        list(json.get("columns"), Documents::field),
        text(json, "serde"),
        map(json.get("serde_properties")),
        text(json, "input_format"),
        text(json, "output_format"));
  }

  private static Field field(JsonObject json) {
    return new Field(text(json, "name"), text(json, "type"), text(json, "comment"));
  }

  private static String text(JsonObject json, String key) {
    JsonElement value = json.get(key);
    return value == null || value.isJsonNull() ? null : value.getAsString();
  }

  private static List<String> texts(JsonElement array) {
    List<String> texts = new ArrayList<>();
    array.getAsJsonArray().forEach(element -> texts.add(element.getAsString()));
    return texts;
  }

  private static <T> List<T> list(JsonElement array, Function<JsonObject, T> each) {
    List<T> list = new ArrayList<>();
    array.getAsJsonArray().forEach(element -> list.add(each.apply(element.getAsJsonObject())));
    return list;
  }

  private static Map<String, String> map(JsonElement object) {
    Map<String, String> map = new LinkedHashMap<>();
    for (Map.Entry<String, JsonElement> entry : object.getAsJsonObject().entrySet()) {
      map.put(entry.getKey(), entry.getValue().getAsString());
    }
    return map;
  }

  private static <T> JsonArray array(Collection<T> items, Function<T, JsonElement> each) {
    JsonArray array = new JsonArray();
    items.forEach(item -> array.add(each.apply(item)));
    return array;
  }

  private static JsonObject object(Map<String, String> map) {
    JsonObject object = new JsonObject();
    map.forEach(object::addProperty);
    return object;
  }
}
