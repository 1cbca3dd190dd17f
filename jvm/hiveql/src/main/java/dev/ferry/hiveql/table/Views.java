package dev.ferry.hiveql.table;

import dev.ferry.hiveql.query.Plan;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Field;
import dev.ferry.hiveql.warehouse.Storage;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import dev.ferry.hiveql.warehouse.Warehouse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.antlr.runtime.CommonToken;

/** CREATE VIEW and ALTER VIEW AS. A view is kept as its query's text. */
final class Views {
  /** The AS or the first word of the query, among the keywords and comments that precede it. */
  private static final Pattern START =
      Pattern.compile("--[^\\n\\r]*|\\b(AS)\\b|\\b(?=(SELECT|WITH)\\b)", Pattern.CASE_INSENSITIVE);

  private final Store store;

  Views(Store store) {
    this.store = store;
  }

  void create(Node statement) throws IOException {
    if (statement.find("TOK_VIEWPARTCOLS") != null) {
      throw Refusal.unsupported(statement, "partitioned views");
    }
    Table view = new Table();
    view.name = store.nameOf(statement.child(0));
    Warehouse.checkName(view.name.table());
    view.properties.putAll(Clauses.properties(statement.find("TOK_TABLEPROPERTIES")));
    Node comment = statement.find("TOK_TABLECOMMENT");
    if (comment != null) {
      view.properties.put("comment", comment.child(0).string());
    }
    try (Change change = store.warehouse.change(view)) {
      Table old = store.warehouse.findLasting(view.name);
      if (old != null && statement.find("TOK_IFNOTEXISTS") != null) {
        return;
      }
      if (old != null && (old.view == null || statement.find("TOK_ORREPLACE") == null)) {
        throw new Refusal((old.view == null ? "Table " : "View ") + view.name + " already exists");
      }
      define(view, statement);
      change.commit(() -> change.put(view));
    }
  }

  /** Gives the view the query with which the statement ends. */
  void define(Table view, Node statement) throws IOException {
    Node query =
        statement.last().is("TOK_ALTERVIEW_AS") ? statement.last().child(0) : statement.last();
    List<Column> columns;
    store.found.clear();
    try (Plan plan = store.queries.select(query)) {
      columns = plan.columns();
    }
    for (TableName read : store.found) {
      if (read.equals(view.name)) {
        throw new Refusal("Recursive view " + view.name + " detected");
      }
      if (store.warehouse.isTemporary(read)) {
        throw new Refusal("View definition references temporary table " + read);
      }
    }
    Node declared = statement.find("TOK_TABCOLNAME");
    if (declared != null && declared.size() != columns.size()) {
      throw new Refusal(
          "the view names %d columns, and its query has %d"
              .formatted(declared.size(), columns.size()));
    }
    List<Field> fields = new ArrayList<>();
    for (Column column : columns) {
      Node own = declared == null ? null : declared.child(fields.size());
      Node comment = own == null ? null : own.find("StringLiteral");
      fields.add(
          new Field(
              own == null ? column.name() : own.child(0).name(),
              column.type().getTypeName(),
              comment == null ? null : comment.string()));
    }
    view.storage = new Storage(fields, null, Map.of(), null, null);
    view.view =
        new Table.View(
            queryText(statement),
            store.currentDatabase(),
            columns.stream().map(Column::name).toList());
    Clauses.check(view);
  }

  private static String queryText(Node statement) {
    CommonToken last =
        statement.children().stream()
            .limit(statement.size() - 1L)
            .flatMap(Views::writtenTokens)
            .max((one, other) -> Integer.compare(one.getStopIndex(), other.getStopIndex()))
            .orElseThrow();
    String text =
        last.getInputStream().substring(last.getStopIndex() + 1, last.getInputStream().size() - 1);
    Matcher start = START.matcher(text);
    while (start.find()) {
      if (!start.group().startsWith("--")) {
        return text.substring(start.end()).strip();
      }
    }
    return text.strip();
  }

  private static Stream<CommonToken> writtenTokens(Node node) {
    Stream<CommonToken> below = node.children().stream().flatMap(Views::writtenTokens);
    return node.ast().getToken() instanceof CommonToken own && own.getInputStream() != null
        ? Stream.concat(Stream.of(own), below)
        : below;
  }
}
