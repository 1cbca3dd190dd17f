package dev.ferry.hiveql.input;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import dev.ferry.api.SqlType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Files of one format, and the columns of them all, matched by name. */
final class FileSet {
  private final boolean isOrc;
  private final List<Path> files = new ArrayList<>();
  private final List<String> keys = new ArrayList<>();
  final List<String> names = new ArrayList<>();
  final List<SqlType> types = new ArrayList<>();

  /** {@code spec} is a JSON array: "orc" or "avro", and then the paths. */
  FileSet(String spec) {
    JsonArray words = JsonParser.parseString(spec).getAsJsonArray();
    isOrc = words.remove(0).getAsString().equals("orc");
    words.forEach(path -> files.add(Path.of(path.getAsString())));
    for (int i = 0; i < files.size(); i++) {
      try (DataFile file = open(i)) {
        add(file.rowType());
      } catch (IOException | RuntimeException e) {
        throw unreadable(i, e);
      }
    }
  }

  DataFile open(int index) throws IOException {
    return isOrc ? new OrcData(files.get(index)) : new AvroData(files.get(index));
  }

  IllegalArgumentException unreadable(int index, Exception cause) {
    String why = cause.getMessage() != null ? cause.getMessage() : "it is damaged or cut short";
    return new IllegalArgumentException(
        files.size() > 1 ? "in " + files.get(index) + ": " + why : why);
  }

  /** As elsewhere, the second of two names that differ at most in case gains a number. */
  private static List<String> distinct(List<String> given) {
    List<String> names = new ArrayList<>();
    for (String name : given) {
      String free = name;
      for (int n = 1; names.stream().anyMatch(free::equalsIgnoreCase); n++) {
        free = name + "_" + n;
      }
      names.add(free);
    }
    return names;
  }

  private static List<String> keysOf(SqlType row) {
    return distinct(row.names()).stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  private void add(SqlType row) {
    List<String> own = distinct(row.names());
    for (int i = 0; i < own.size(); i++) {
      String key = own.get(i).toLowerCase(Locale.ROOT);
      int at = keys.indexOf(key);
      if (at < 0) {
        keys.add(key);
        names.add(own.get(i));
        types.add(row.child(i));
      } else {
        types.set(at, common(own.get(i), types.get(at), row.child(i)));
      }
    }
  }

  private static SqlType common(String name, SqlType known, SqlType given) {
    if (known.equals(given)) {
      return known;
    }
    if (known.id() == given.id() && known.names().equals(given.names())) {
      List<SqlType> parts =
          IntStream.range(0, known.children().size())
              .mapToObj(i -> common(name, known.child(i), given.child(i)))
              .toList();
      SqlType both =
          switch (known.id()) {
            // The coarser reaches further, and a value with finer digits then fails its row.
            case TIMESTAMP, TIMESTAMPTZ -> SqlType.of(known.id());
            case LIST -> SqlType.list(parts.get(0));
            case MAP -> SqlType.map(parts.get(0), parts.get(1));
            case STRUCT -> SqlType.struct(known.names(), parts);
            default -> null;
          };
      if (both != null) {
        return both;
      }
    }
    throw new IllegalArgumentException(
        "column %s has %s where an earlier file has %s".formatted(name, given, known));
  }

  /** Where a file has each of these columns, or -1. */
  int[] positions(DataFile file, int[] columns) {
    List<String> own = keysOf(file.rowType());
    return IntStream.of(columns)
        .map(i -> i < keys.size() ? own.indexOf(keys.get(i)) : -1)
        .toArray();
  }
}
