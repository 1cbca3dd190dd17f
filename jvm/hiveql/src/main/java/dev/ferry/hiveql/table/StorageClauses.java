package dev.ferry.hiveql.table;

import dev.ferry.hiveql.format.FileFormat;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Storage;
import java.util.LinkedHashMap;
import java.util.Map;

/** ROW FORMAT and STORED AS. */
final class StorageClauses {
  private StorageClauses() {}

  /** {@code usual} as the clauses among the children of {@code parent} change it. */
  static Storage apply(Node parent, Storage usual) {
    Node handler = parent.find("TOK_STORAGEHANDLER");
    if (handler != null) {
      throw Refusal.unsupported(handler, "STORED BY");
    }
    Node file = parent.find("TOK_FILEFORMAT_GENERIC", "TOK_TABLEFILEFORMAT");
    Storage storage = file == null ? usual : withFormat(usual, file);
    Node delimited = parent.find("TOK_TABLEROWFORMAT");
    if (delimited != null) {
      storage = storage.plusSerdeProperties(delimiters(delimited.child(0)));
    }
    Node serde = parent.find("TOK_TABLESERIALIZER");
    return serde == null ? storage : withSerde(storage, serde.child(0));
  }

  static FileFormat named(String name) {
    FileFormat format = FileFormat.named(name);
    if (format == null) {
      throw new Refusal("Unrecognized file format in STORED AS clause: " + name);
    }
    return format;
  }

  static Storage withFormat(Storage storage, Node clause) {
    if (clause.is("TOK_TABLEFILEFORMAT")) {
      Storage changed = storage.withFormats(clause.child(0).string(), clause.child(1).string());
      // The third is ALTER's SERDE, unless it is one of CREATE's two drivers.
      return clause.size() % 2 == 1 ? changed.withSerde(clause.child(2).string()) : changed;
    }
    Storage named = named(clause.child(0).name()).storage();
    return storage.withFormats(named.inputFormat(), named.outputFormat()).withSerde(named.serde());
  }

  /** {@code clause} has the class, and then any properties. */
  static Storage withSerde(Storage storage, Node clause) {
    return storage
        .withSerde(clause.child(0).string())
        .plusSerdeProperties(Clauses.properties(clause.find("TOK_TABLEPROPERTIES")));
  }

  private static Map<String, String> delimiters(Node clauses) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (Node clause : clauses.children()) {
      String text = clause.child(0).string();
      switch (clause.kind()) {
        case "TOK_TABLEROWFORMATFIELD" -> {
          properties.put("field.delim", text);
          properties.put("serialization.format", text);
          if (clause.size() > 1) {
            properties.put("escape.delim", clause.child(1).string());
          }
        }
        case "TOK_TABLEROWFORMATCOLLITEMS" -> properties.put("collection.delim", text);
        case "TOK_TABLEROWFORMATMAPKEYS" -> properties.put("mapkey.delim", text);
        case "TOK_TABLEROWFORMATNULL" -> properties.put("serialization.null.format", text);
        default -> {
          if (!text.equals("\n") && !text.equals("10")) {
            throw new Refusal(clause, "LINES TERMINATED BY only supports newline '\\n'");
          }
          properties.put("line.delim", text);
        }
      }
    }
    return properties;
  }
}
