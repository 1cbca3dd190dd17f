package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.warehouse.Database;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** DESCRIBE of a database, a table, a partition or a column. */
record Descriptions(Store store, Listing out) {
  void database(Node statement) throws IOException {
    Database database = store.warehouse.requireDatabase(statement.child(0).name());
    boolean showsProperties = statement.size() > 1 && !database.properties().isEmpty();
    out.header("db_name", "comment", "location", "owner_name", "owner_type", "parameters");
    out.row(
        database.name(),
        Objects.toString(database.comment(), ""),
        Clauses.uri(database.location()),
        database.owner(),
        database.name().equals(Database.DEFAULT) ? "ROLE" : "USER",
        showsProperties ? new TreeMap<>(database.properties()).toString() : "");
  }

  void table(Node statement) throws IOException {
    Node target = statement.child(0);
    Table table = store.current(store.warehouse.require(store.nameOf(target.child(0))));
    Node spec = target.find("TOK_PARTSPEC");
    Partition partition = spec == null ? null : new PartitionSpec(table, spec).existing();
    Storage storage = partition == null ? table.storage : partition.storage();
    List<Field> fields = new ArrayList<>(storage.columns());
    boolean isFormatted = statement.find("KW_FORMATTED") != null;
    boolean isOfColumn = !target.last().is("TOK_TABNAME", "TOK_PARTSPEC");
    if (isOfColumn || !isFormatted) {
      fields.addAll(table.partitionColumns);
    }
    if (isOfColumn && isFormatted) {
      throw Refusal.unsupported(statement, "a column's statistics");
    }
    List<Field> shown = isOfColumn ? column(target.last(), fields) : fields;
    out.header("col_name", "data_type", "comment");
    if (isFormatted) {
      heading();
    }
    list(shown);
    if (table.isPartitioned() && !isOfColumn) {
      section("Partition Information");
      heading();
      list(table.partitionColumns);
    }
    if (isFormatted) {
      details(table, partition);
      storage(table, storage);
    } else if (statement.find("KW_EXTENDED") != null && !isOfColumn) {
      summary(table, partition, storage);
    }
  }

  private static List<Field> column(Node path, List<Field> columns) {
    Field found = follow(path, columns);
    return found.typeInfo() instanceof StructTypeInfo
        ? membersOf(found.typeInfo())
        : List.of(found);
  }

  private static Field follow(Node path, List<Field> columns) {
    boolean isNested = path.size() == 2;
    List<Field> choices = isNested ? membersOf(follow(path.child(0), columns).typeInfo()) : columns;
    String name = (isNested ? path.child(1) : path).name();
    return choices.stream()
        .filter(field -> field.name().equals(name))
        .map(field -> new Field(name, field.type(), Field.INFERRED))
        .findFirst()
        .orElseThrow(
            () -> new Refusal(path, "cannot find field " + name + " in " + Field.names(choices)));
  }

  private static List<Field> membersOf(TypeInfo type) {
    List<String> names =
        switch (Carriers.kindOf(type)) {
          case "STRUCT" -> Field.names(Field.membersOf(type));
          case "LIST" -> List.of("$elem$");
          case "MAP" -> List.of("$key$", "$value$");
          default -> List.of();
        };
    List<Field> members = new ArrayList<>();
    for (String name : names) {
      TypeInfo member = Carriers.partsOf(type).get(members.size());
      members.add(new Field(name, member.getTypeName(), Field.INFERRED));
    }
    return members;
  }

  private void heading() {
    out.row("# " + Listing.pad("col_name"), Listing.pad("data_type"), Listing.pad("comment"));
    if (Line.CURRENT == Line.V2_3) {
      out.row("");
    }
  }

  private void list(List<Field> fields) {
    fields.forEach(field -> out.padded(field.name(), field.type(), field.comment()));
  }

  private void section(String title) {
    out.row("");
    out.row("# " + title);
  }

  private static String kindOf(Table table) {
    return table.view != null
        ? "VIRTUAL_VIEW"
        : table.isExternal() ? "EXTERNAL_TABLE" : "MANAGED_TABLE";
  }

  private static String time(long seconds) {
    return DateTimeFormatter.ofPattern("EEE MMM dd HH:mm:ss zzz yyyy", Locale.US)
        .format(Instant.ofEpochSecond(seconds).atZone(ZoneId.systemDefault()));
  }

  private void details(Table table, Partition partition) {
    if (partition != null) {
      section("Detailed Partition Information");
      out.padded("Partition Value:", partition.values().toString());
      out.padded("Database:", table.name.database());
      out.padded("Table:", table.name.table());
      out.padded("CreateTime:", time(partition.created()));
      out.padded("LastAccessTime:", "UNKNOWN");
      out.padded("Location:", Clauses.uri(partition.location()));
      return;
    }
    section("Detailed Table Information");
    out.padded("Database:", table.name.database());
    out.padded("OwnerType:", "USER");
    out.padded("Owner:", table.owner);
    out.padded("CreateTime:", time(table.created));
    out.padded("LastAccessTime:", "UNKNOWN");
    out.padded("Retention:", "0");
    if (table.view == null) {
      out.padded("Location:", Clauses.uri(table.location));
    }
    out.padded("Table Type:", kindOf(table));
    parameters("Table Parameters:", table.shownProperties());
  }

  private void parameters(String title, Map<String, String> parameters) {
    out.row(title);
    new TreeMap<>(parameters)
        .forEach(
            (key, value) -> out.row("", Listing.pad(key), Listing.pad(ShowCreate.escaped(value))));
  }

  private void storage(Table table, Storage storage) {
    if (table.view != null) {
      section("View Information");
      out.padded("View Original Text:", table.view.query());
      return;
    }
    section("Storage Information");
    out.padded("SerDe Library:", storage.serde());
    out.padded("InputFormat:", storage.inputFormat());
    out.padded("OutputFormat:", storage.outputFormat());
    out.padded("Compressed:", "No");
    out.padded("Num Buckets:", Integer.toString(table.buckets.count()));
    out.padded("Bucket Columns:", table.buckets.columns().toString());
    List<String> order =
        table.buckets.order().stream()
            .map(key -> "Order(col:%s, order:%d)".formatted(key.column(), key.ascending() ? 1 : 0))
            .toList();
    out.padded("Sort Columns:", order.toString());
    parameters("Storage Desc Params:", storage.serdeProperties());
  }

  /** The fields of Hive's one long line that scripts look for. */
  private void summary(Table table, Partition partition, Storage storage) {
    String stored =
        table.view != null
            ? "viewOriginalText:" + table.view.query()
            : "location:%s, inputFormat:%s, outputFormat:%s, serializationLib:%s"
                .formatted(
                    Clauses.uri(partition != null ? partition.location() : table.location),
                    storage.inputFormat(),
                    storage.outputFormat(),
                    storage.serde());
    String kind = partition != null ? "Partition" : "Table";
    String summary =
        "%s(tableName:%s, dbName:%s, owner:%s, %s, parameters:%s, tableType:%s)"
            .formatted(
                kind,
                table.name.table(),
                table.name.database(),
                table.owner,
                stored,
                table.shownProperties(),
                kindOf(table));
    out.row("");
    out.row("Detailed " + kind + " Information", ShowCreate.escaped(summary), "");
  }
}
