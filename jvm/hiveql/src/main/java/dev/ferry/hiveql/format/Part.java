package dev.ferry.hiveql.format;

import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Files to read, and the carriers of the columns that are not in them. */
record Part(List<Path> files, Layout layout, List<Object> values) {
  private static final int DEEPEST = 32;

  /** Those that hold anything, in folders beneath too, as Tez leaves them after a UNION. */
  static List<Path> filesIn(Path folder) throws IOException {
    List<Path> files = new ArrayList<>();
    collect(folder, 0, files);
    return files;
  }

  private static void collect(Path folder, int depth, List<Path> files) throws IOException {
    if (depth > DEEPEST) {
      throw new Refusal(folder + " is more than " + DEEPEST + " folders deep");
    }
    for (Path entry : Folders.visible(folder)) {
      if (!Files.isDirectory(entry)) {
        if (Files.size(entry) > 0) {
          files.add(entry);
        }
      } else if (entry.getFileName().toString().matches("(base|(delete_)?delta)_\\d+(_.*)?")) {
        throw new Refusal(
            "ferry hive does not support transactional tables, and " + entry + " is part of one");
      } else {
        collect(entry, depth + 1, files);
      }
    }
  }
}
