package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.warehouse.Buckets;
import dev.ferry.hiveql.warehouse.Database;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** SHOW CREATE, in Hive's layout. What it prints runs, here and in Hive. */
record ShowCreate(Store store, Listing out) {
  void database(Node statement) throws IOException {
    Database database = store.warehouse.requireDatabase(statement.child(0).name());
    List<String> parts = new ArrayList<>(List.of("CREATE DATABASE `" + database.name() + "`"));
    if (database.comment() != null) {
      parts.add("COMMENT\n  " + quoted(database.comment()));
    }
    parts.add("LOCATION\n  " + quoted(Clauses.uri(database.location())));
    if (!database.properties().isEmpty()) {
      parts.add("WITH DBPROPERTIES (\n" + pairs(database.properties()) + ")");
    }
    print("createdb_stmt", parts);
  }

  void table(Node statement) throws IOException {
    Node named = statement.child(0);
    Table table = store.current(store.warehouse.require(store.nameOf(named)));
    String name =
        named.children().stream().map(Node::name).collect(Collectors.joining(".", "`", "`"));
    print("createtab_stmt", table.view != null ? view(table, name) : table(table, name));
  }

  private static List<String> view(Table view, String name) {
    List<String> columns = Field.names(view.storage.columns());
    String renamed =
        columns.equals(view.view.selected())
            ? ""
            : columns.stream().map(ShowCreate::name).collect(Collectors.joining(", ", " (", ")"));
    return List.of("CREATE VIEW " + name + renamed + " AS " + view.view.query());
  }

  private static List<String> table(Table table, String name) {
    Map<String, String> properties = table.shownProperties();
    String kind = (table.temporary ? "TEMPORARY " : "") + (table.isExternal() ? "EXTERNAL " : "");
    properties.remove("EXTERNAL");
    List<String> parts = new ArrayList<>();
    parts.add(
        "CREATE " + kind + "TABLE " + name + "(\n" + columns(table.storage.columns(), table) + ")");
    if (properties.containsKey("comment")) {
      parts.add("COMMENT " + quoted(properties.remove("comment")));
    }
    if (table.isPartitioned()) {
      parts.add("PARTITIONED BY ( \n" + columns(table.partitionColumns, table) + ")");
    }
    if (table.buckets.any()) {
      parts.addAll(buckets(table.buckets));
    }
    parts.addAll(storage(table.storage));
    parts.add("LOCATION\n  " + quoted(Clauses.uri(table.location)));
    parts.add("TBLPROPERTIES (\n" + pairs(properties) + ")");
    return parts;
  }

  private static List<String> buckets(Buckets buckets) {
    List<String> parts = new ArrayList<>();
    parts.add("CLUSTERED BY ( \n" + indented(buckets.columns().stream()) + ") ");
    if (!buckets.order().isEmpty()) {
      Stream<String> keys =
          buckets.order().stream().map(key -> key.column() + (key.ascending() ? " ASC" : " DESC"));
      parts.add("SORTED BY ( \n" + indented(keys) + ") ");
    }
    parts.add("INTO " + buckets.count() + " BUCKETS");
    return parts;
  }

  private static List<String> storage(Storage storage) {
    List<String> parts = new ArrayList<>();
    parts.add("ROW FORMAT SERDE \n  " + quoted(storage.serde()) + " ");
    Map<String, String> properties = new TreeMap<>(storage.serdeProperties());
    properties.remove("serialization.format", "1");
    if (!properties.isEmpty()) {
      parts.add("WITH SERDEPROPERTIES ( \n" + pairs(properties) + ") ");
    }
    parts.add("STORED AS INPUTFORMAT \n  " + quoted(storage.inputFormat()) + " ");
    parts.add("OUTPUTFORMAT \n  " + quoted(storage.outputFormat()));
    return parts;
  }

  private void print(String header, List<String> parts) {
    out.header(header);
    parts.stream().flatMap(String::lines).forEach(out::row);
  }

  private static String columns(List<Field> fields, Table table) {
    return indented(
        fields.stream()
            .map(
                field ->
                    name(field.name())
                        + " "
                        + field.type()
                        + (table.required.contains(field.name()) ? " NOT NULL" : "")
                        + (field.comment() == null ? "" : " COMMENT " + quoted(field.comment()))));
  }

  private static String pairs(Map<String, String> properties) {
    return indented(
        new TreeMap<>(properties)
            .entrySet().stream()
                .map(pair -> quoted(pair.getKey()) + "=" + quoted(pair.getValue())));
  }

  private static String indented(Stream<String> items) {
    return items.collect(Collectors.joining(", \n  ", "  ", ""));
  }

  private static String name(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  private static String quoted(String text) {
    return "'" + escaped(text).replace("'", "\\'").replace(";", "\\;") + "'";
  }

  /** With no control character. */
  static String escaped(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char each = text.charAt(i);
      escaped.append(
          switch (each) {
            case '\\' -> "\\\\";
            case '\t' -> "\\t";
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            default -> each < ' ' ? "\\u%04X".formatted((int) each) : String.valueOf(each);
          });
    }
    return escaped.toString();
  }
}
