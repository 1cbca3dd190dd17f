package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.syntax.Types;
import dev.ferry.hiveql.warehouse.Buckets;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Table;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The clauses that several statements share. */
final class Clauses {
  private static final Pattern SCHEME =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(//[^/]*)?(?=/|$)");
  private static final Map<String, String> CONSTRAINTS =
      Map.of(
          "TOK_NOT_NULL", "NOT NULL outside CREATE TABLE",
          "TOK_DEFAULT_VALUE", "DEFAULT",
          "TOK_CHECK_CONSTRAINT", "CHECK");

  private Clauses() {}

  /** A string that names a place on this machine. */
  static Path path(Node literal) {
    return pathIn(Path.of(""), literal);
  }

  static Path pathIn(Path folder, Node literal) {
    String text = literal.string();
    Matcher scheme = SCHEME.matcher(text);
    if (scheme.lookingAt() && text.contains("/")) {
      String host = scheme.group(2) == null ? "//" : scheme.group(2);
      if (!scheme.group(1).equalsIgnoreCase("file") || !host.matches("//(localhost)?")) {
        throw Refusal.unsupported(
            literal, "the location " + text + ": tables are on this machine's file systems");
      }
      text = text.substring(scheme.end());
    }
    if (text.isBlank()) {
      throw new Refusal(literal, "the path is empty");
    }
    if (text.contains("${")) {
      throw new Refusal(literal, "the path " + text + " has a variable that is not set");
    }
    try {
      return folder.resolve(text).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw new Refusal(literal, e.getMessage());
    }
  }

  static String uri(Path path) {
    return "file:" + path;
  }

  /** Of a TOK_TABLEPROPERTIES or the like, which may be null. */
  static Map<String, String> properties(Node clause) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (Node pair : clause == null ? List.<Node>of() : clause.child(0).children()) {
      if (pair.child(1).is("TOK_NULL")) {
        throw new Refusal(pair, "the property " + pair.child(0).text() + " has no value");
      }
      properties.put(pair.child(0).string(), pair.child(1).string());
    }
    return properties;
  }

  /** The columns that are declared anywhere beneath {@code list}. */
  static List<Field> fields(Node list) {
    List<Field> fields = new ArrayList<>();
    for (Node child : list.children()) {
      if (child.is("TOK_TABCOL")) {
        child.children().stream()
            .filter(each -> !each.is("TOK_NOT_NULL"))
            .forEach(Clauses::refuseConstraint);
        fields.add(field(child.child(0), child.child(1), child.find("StringLiteral")));
      } else if (child.is("TOK_TABCOLLIST")) {
        fields.addAll(fields(child));
      } else if (child.is("Identifier", "TOK_TABCOLNAME")) {
        throw Refusal.unsupported(child, "partition columns without types");
      } else {
        refuseConstraint(child);
      }
    }
    return fields;
  }

  /** Those of them that are NOT NULL. */
  static List<String> required(Node list) {
    return list.children().stream()
        .filter(column -> column.is("TOK_TABCOL") && column.find("TOK_NOT_NULL") != null)
        .filter(column -> column.find("TOK_NOT_NULL").find("TOK_DISABLE") == null)
        .map(column -> column.child(0).name())
        .toList();
  }

  static Field field(Node name, Node type, Node comment) {
    return new Field(
        name.name(), Types.of(type).getTypeName(), comment == null ? null : comment.string());
  }

  /** Keys are let through, since Hive does not enforce them either. */
  static void refuseConstraint(Node node) {
    if (CONSTRAINTS.containsKey(node.kind()) && node.find("TOK_DISABLE") == null) {
      throw Refusal.unsupported(node, "the constraint " + CONSTRAINTS.get(node.kind()));
    }
  }

  static Buckets buckets(Node clause) {
    List<Buckets.Order> order = new ArrayList<>();
    for (Node key : clause.size() == 3 ? clause.child(1).children() : List.<Node>of()) {
      order.add(new Buckets.Order(key.child(0).child(0).name(), key.is("TOK_TABSORTCOLNAMEASC")));
    }
    return new Buckets(
        clause.child(0).children().stream().map(Node::name).toList(),
        order,
        bucketCount(clause.last()));
  }

  static int bucketCount(Node number) {
    if (!number.text().matches("0*[1-9]\\d{0,3}")) {
      throw new Refusal(number, "a table has from 1 to 9999 buckets");
    }
    return Integer.parseInt(number.text());
  }

  /** Refuses a definition that contradicts itself, or that needs transactions. */
  static void check(Table table) {
    if (Boolean.parseBoolean(table.properties.get("transactional"))) {
      throw new Refusal("ferry hive does not support transactional tables");
    }
    if (table.storage.columns().isEmpty()) {
      throw new Refusal("Either list of columns or a custom serializer should be specified");
    }
    Set<String> stored = distinctNames(table.storage.columns());
    distinctNames(table.partitionColumns);
    for (Field column : table.partitionColumns) {
      if (stored.contains(column.name())) {
        throw new Refusal("Column repeated in partitioning columns: " + column.name());
      }
      if (column.type().contains("<")) {
        throw new Refusal("Partition column must be of primitive type: " + column.name());
      }
    }
    for (String name : table.required) {
      if (!stored.contains(name)) {
        throw new Refusal("the column " + name + " is NOT NULL, so the files must have it");
      }
    }
    List<String> keys = new ArrayList<>(table.buckets.columns());
    table.buckets.order().forEach(key -> keys.add(key.column()));
    keys.removeAll(stored);
    if (!keys.isEmpty()) {
      throw new Refusal("the buckets need the column " + keys.get(0) + ", which the files lack");
    }
  }

  private static Set<String> distinctNames(List<Field> fields) {
    Set<String> names = new HashSet<>();
    for (Field field : fields) {
      if (!names.add(field.name())) {
        throw new Refusal("Duplicate column name: " + field.name());
      }
    }
    return names;
  }
}
