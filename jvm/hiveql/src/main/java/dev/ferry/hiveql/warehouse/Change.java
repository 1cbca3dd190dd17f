package dev.ferry.hiveql.warehouse;

import dev.ferry.hiveql.syntax.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One statement's changes to files and metadata, which happen all or not at all. New files are
 * written to {@link #staging}; every other method belongs inside {@link #commit}, and only renames.
 */
public final class Change implements Closeable {
  /** What happens at the commit. */
  public interface Steps {
    void take() throws IOException;
  }

  private final Warehouse warehouse;
  private final Journal journal;
  private final String id;
  private final List<String> claimed;

  /** For each folder, the hidden one that stages what goes beneath it. */
  private final Map<Path, Path> stagings = new LinkedHashMap<>();

  private final List<Runnable> afterwards = new ArrayList<>();
  private int names;

  Change(Warehouse warehouse, Journal journal, String id, List<String> claimed) {
    this.warehouse = warehouse;
    this.journal = journal;
    this.id = id;
    this.claimed = claimed;
  }

  /** A new, empty folder from which files can be renamed to {@code target}. */
  public Path staging(Path target) throws IOException {
    Path nearest = Folders.nearest(target);
    if (!Files.isDirectory(nearest)) {
      throw new Refusal(nearest + " is not a folder");
    }
    return Files.createDirectory(spareName(nearest));
  }

  private Path spareName(Path folder) throws IOException {
    Path found = null;
    for (Map.Entry<Path, Path> staging : stagings.entrySet()) {
      if (folder.startsWith(staging.getKey())
          && Folders.isOnOneDevice(folder, staging.getValue())) {
        found = staging.getValue();
      }
    }
    if (found == null) {
      boolean inside =
          folder.startsWith(warehouse.root())
              && Files.exists(warehouse.metadata())
              && Folders.isOnOneDevice(folder, warehouse.metadata());
      found = (inside ? warehouse.metadata() : folder).resolve(Journal.STAGING + id);
      journal.note(Journal.Kind.STAGE, found);
      Files.createDirectory(found);
      stagings.put(inside ? warehouse.root() : folder, found);
    }
    return found.resolve(Integer.toString(names++));
  }

  /** Has a staged file on the disk before it takes the place of another. */
  public static void force(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      channel.force(true);
    }
  }

  /** Waits for those who read the claimed tables, and then takes the steps. */
  public void commit(Steps steps) throws IOException {
    warehouse.exclusively(
        claimed,
        () -> {
          try {
            steps.take();
            journal.note(Journal.Kind.DONE);
          } finally {
            journal.undo();
          }
        });
    afterwards.forEach(Runnable::run);
  }

  public void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      if (Folders.exists(folder)) {
        throw new Refusal(folder + " is not a folder");
      }
      makeFolder(folder.getParent());
      journal.note(Journal.Kind.MAKE, folder);
      Files.createDirectory(folder);
    }
  }

  public void move(Path from, Path to) throws IOException {
    if (Folders.exists(to)) {
      throw new Refusal(to + " already exists");
    }
    makeFolder(to.getParent());
    journal.note(Journal.Kind.MOVE, from, to);
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Deletes a file or folder, if there is one. */
  public void discard(Path path) throws IOException {
    if (Folders.exists(path)) {
      Path spare = spareName(path.getParent());
      // A folder takes with it the staging that it holds.
      stagings.values().removeIf(staging -> staging.startsWith(path));
      move(path, spare);
    }
  }

  /** Deletes what a folder holds, but for hidden files that are no other file's checksum. */
  public void clear(Path folder) throws IOException {
    warehouse.checkMayWipe(folder);
    for (Path entry : Folders.visible(folder)) {
      discard(entry);
      // Hadoop would hold a new file of the same name to the old one's checksum.
      discard(entry.resolveSibling("." + entry.getFileName() + ".crc"));
    }
  }

  /** Deletes the folder of a managed table or partition. */
  public void discardFolder(Path folder) throws IOException {
    warehouse.checkMayWipe(folder);
    discard(folder);
  }

  /** Deletes a folder if it is empty, and so on upwards, but never {@code top}. */
  public void prune(Path folder, Path top) throws IOException {
    for (Path at = folder; at.startsWith(top) && !at.equals(top); at = at.getParent()) {
      if (Files.isDirectory(at) && Folders.entries(at).isEmpty()) {
        discard(at);
      }
    }
  }

  public void put(Table table) throws IOException {
    warehouse.requireDatabase(table.name.database());
    if (table.temporary) {
      afterwards.add(() -> warehouse.temporaries().put(table.name, table.copy()));
    } else {
      replace(warehouse.fileOf(table.name), warehouse.documents().write(table));
    }
  }

  public void put(Database database) throws IOException {
    replace(warehouse.fileOf(database.name()), warehouse.documents().write(database));
  }

  public void remove(TableName name, boolean temporary) throws IOException {
    if (temporary) {
      afterwards.add(() -> warehouse.temporaries().remove(name));
    } else {
      discard(warehouse.fileOf(name));
    }
  }

  public void remove(Database database) throws IOException {
    discard(warehouse.fileOf(database.name()));
    discard(warehouse.tablesOf(database.name()));
  }

  private void replace(Path file, String text) throws IOException {
    Path staged = Files.writeString(spareName(warehouse.metadata()), text);
    force(staged);
    discard(file);
    move(staged, file);
  }

  /** If undoing failed, everything is left for the next run to put back. */
  @Override
  public void close() throws IOException {
    if (!journal.isHalfDone()) {
      journal.cleanUp();
    }
  }
}
