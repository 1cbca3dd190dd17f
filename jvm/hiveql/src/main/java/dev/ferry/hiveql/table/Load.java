package dev.ferry.hiveql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ferry.hiveql.format.FileFormat;
import dev.ferry.hiveql.syntax.Line;
import dev.ferry.hiveql.syntax.Node;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Change;
import dev.ferry.hiveql.warehouse.Folders;
import dev.ferry.hiveql.warehouse.Table;
import dev.ferry.hiveql.warehouse.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.PatternSyntaxException;

/** LOAD DATA, which copies LOCAL files into a table and moves others. */
final class Load {
  private static final int MAGIC_BYTES = 5;

  private final Store store;
  private final Node statement;

  Load(Store store, Node statement) {
    this.store = store;
    this.statement = statement;
  }

  void run() throws IOException {
    if (statement.find("TOK_INPUTFORMAT") != null) {
      throw Refusal.unsupported(statement, "LOAD DATA with INPUTFORMAT");
    }
    Node target = statement.child(1);
    TableName name = store.nameOf(target.child(0));
    boolean moves = statement.find("KW_LOCAL") == null;
    try (Change change = store.warehouse.change(name)) {
      Table table = store.requirePlain(name, "LOAD DATA");
      List<String> values = new PartitionSpec(table, target.find("TOK_PARTSPEC")).whole();
      TableInsert insert =
          new TableInsert(store, table, values, statement.find("KW_OVERWRITE") != null);
      List<Path> files = files(Clauses.path(statement.child(0)));
      for (Path file : files) {
        check(file, table, FileFormat.of(insert.storageOfNewFiles(values)));
      }
      Path staging = change.staging(insert.folderOf(values));
      Map<Path, Path> staged = new LinkedHashMap<>();
      for (Path file : files) {
        staged.put(file, stage(file, staging, moves));
      }
      change.commit(
          () -> {
            for (Path file : moves ? files : List.<Path>of()) {
              if (Files.exists(staged.get(file))) {
                change.discard(file);
              } else {
                change.move(file, staged.get(file));
              }
            }
            insert.place(values, List.copyOf(staged.values()), change);
            change.put(table);
          });
    }
  }

  /** A place for the file, which has a copy of it unless a rename can take it there. */
  private static Path stage(Path file, Path staging, boolean moves) throws IOException {
    // A hidden name would hide its rows.
    String name = file.getFileName().toString().replaceFirst("^[._]", "file$0");
    Path staged = Files.createTempDirectory(staging, "").resolve(name);
    if (!moves || Files.isSymbolicLink(file) || !Folders.isOnOneDevice(file, staging)) {
      Change.force(Files.copy(file, staged));
    }
    return staged;
  }

  private void check(Path file, Table table, FileFormat format) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new Refusal("LOAD DATA takes files, and " + file + " is none");
    }
    // Without its check, Hive 2 takes the files for buckets in the order of their names.
    boolean takesAnyName =
        Line.CURRENT == Line.V2_3 && !store.conf.getBoolean("hive.strict.checks.bucketing", true);
    if (table.buckets.any()
        && !takesAnyName
        && !file.getFileName().toString().matches("\\d+_\\d+.*")) {
      throw new Refusal(
          table.name
              + " has buckets, and takes only files named as they are, such as 000000_0. Load"
              + " into another table, and INSERT from that");
    }
    if (format != null && store.conf.getBoolean("hive.fileformat.check", true)) {
      try (InputStream in = Files.newInputStream(file)) {
        String start = new String(in.readNBytes(MAGIC_BYTES), ISO_8859_1);
        if (!start.isEmpty() && !format.mayBeginWith(start)) {
          throw new Refusal(
              "%s does not match the file format of %s, which is %s"
                  .formatted(file, table.name, format));
        }
      }
    }
  }

  private static List<Path> files(Path pattern) throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path match : matches(pattern)) {
      files.addAll(Files.isDirectory(match) ? Folders.visible(match) : List.of(match));
    }
    if (files.isEmpty()) {
      throw new Refusal("No files matching path " + pattern);
    }
    return files;
  }

  private static List<Path> matches(Path pattern) throws IOException {
    if (Files.exists(pattern)) {
      return List.of(pattern);
    }
    PathMatcher matcher;
    try {
      matcher = pattern.getFileSystem().getPathMatcher("glob:" + pattern.getFileName());
    } catch (PatternSyntaxException e) {
      throw new Refusal(pattern + " is no pattern of files: " + e.getDescription());
    }
    List<Path> matches = new ArrayList<>();
    for (Path parent : matches(pattern.getParent())) {
      if (Files.isDirectory(parent)) {
        Folders.visible(parent).stream()
            .filter(entry -> matcher.matches(entry.getFileName()))
            .forEach(matches::add);
      }
    }
    return matches;
  }
}
