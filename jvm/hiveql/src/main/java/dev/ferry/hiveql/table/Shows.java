package dev.ferry.hiveql.table;

import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Partition;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.common.FileUtils;

/** The SHOW statements that list things. */
record Shows(Store store, Listing out) {
  /** Hive 4 takes the wildcards of LIKE, and earlier lines a star and a bar. */
  private static Predicate<String> pattern(Node statement) {
    Node last = statement.size() == 0 ? null : statement.last();
    if (last == null
        || !last.is("StringLiteral", "Identifier")
        || (statement.size() > 1 && statement.child(statement.size() - 2).is("TOK_FROM"))) {
      return name -> true;
    }
    String text = last.is("Identifier") ? last.name() : last.string();
    boolean isLike = Line.CURRENT == Line.V4_0 && !statement.is("TOK_SHOWCOLUMNS");
    String expression =
        text.strip()
            .codePoints()
            .mapToObj(
                each ->
                    switch (each) {
                      case '*' -> ".*";
                      case '|', '.' -> Character.toString(each);
                      case '%' -> isLike ? ".*" : "%";
                      case '_' -> isLike ? "." : "_";
                      default -> Pattern.quote(Character.toString(each));
                    })
            .collect(Collectors.joining())
            .replaceAll("\\.?(\\.\\*)+", ".*");
    return Pattern.compile(expression, Pattern.CASE_INSENSITIVE).asMatchPredicate();
  }

  /** The one after FROM or IN, or null. */
  private static String databaseIn(Node statement) {
    int from = statement.children().stream().map(Node::kind).toList().indexOf("TOK_FROM");
    return from < 0 ? null : statement.child(from + 1).name();
  }

  void databases(Node statement) throws IOException {
    out.header("database_name");
    store.warehouse.databases().stream().filter(pattern(statement)).forEach(out::row);
  }

  void tables(Node statement) throws IOException {
    if (statement.find("TOK_TABLE_TYPE", "KW_EXTENDED") != null) {
      throw Refusal.unsupported(statement, "SHOW TABLES with EXTENDED or WHERE");
    }
    String database =
        databaseIn(statement) != null ? databaseIn(statement) : store.currentDatabase();
    List<String> names =
        store.warehouse.tables(database).stream().filter(pattern(statement)).toList();
    out.header("tab_name");
    for (String name : names) {
      if (statement.is("TOK_SHOWTABLES")
          || store.warehouse.require(new TableName(database, name)).view != null) {
        out.row(name);
      }
    }
  }

  void columns(Node statement) throws IOException {
    TableName name = store.nameOf(statement.child(0));
    // Hive 2 has the database without the keyword.
    String database =
        Line.CURRENT == Line.V2_3 && statement.size() > 1
            ? statement.last().name()
            : databaseIn(statement);
    Table table =
        store.current(
            store.warehouse.require(
                database == null ? name : new TableName(database, name.table())));
    List<String> names = new ArrayList<>(Field.names(table.allColumns()));
    if (Line.CURRENT != Line.V2_3) {
      names.removeIf(pattern(statement).negate());
    }
    if (Line.CURRENT == Line.V3_1 || statement.find("KW_SORTED") != null) {
      names.sort(null);
    }
    out.header("field");
    names.forEach(out::padded);
  }

  void partitions(Node statement) throws IOException {
    Table table = store.requirePlain(store.nameOf(statement.child(0)), "SHOW PARTITIONS");
    if (!table.isPartitioned()) {
      throw new Refusal("Table " + table.name + " is not a partitioned table");
    }
    if (statement.find("TOK_WHERE", "TOK_ORDERBY", "TOK_LIMIT") != null) {
      throw Refusal.unsupported(statement, "SHOW PARTITIONS with WHERE, ORDER BY or LIMIT");
    }
    boolean decodes = store.conf.getBoolean("hive.decode.partition.name", false);
    out.header("partition");
    for (Partition partition :
        new PartitionSpec(table, statement.find("TOK_PARTSPEC")).matching()) {
      String name = table.partitionName(partition.values());
      out.row(decodes ? FileUtils.unescapePathName(name) : name);
    }
  }

  void properties(Node statement) throws IOException {
    Table table = store.warehouse.require(store.nameOf(statement.child(0)));
    out.header("prpt_name", "prpt_value");
    if (statement.size() == 1) {
      table.shownProperties().forEach(out::row);
      return;
    }
    String key = statement.child(1).string();
    String value = table.shownProperties().get(key);
    if (value == null) {
      out.row("Table " + table.name + " does not have property: " + key);
    } else if (Line.CURRENT == Line.V4_0) {
      out.row(key, value);
    } else {
      out.row(value);
    }
  }
}
