package dev.ferry.hiveql.warehouse;

import dev.ferry.hiveql.syntax.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * A folder of tables in Hive's layout, with their metadata in {@code .ferry}, shared between
 * processes. A statement claims what it writes before it reads anything, so a table has one writer
 * at a time. It holds a shared lock on each table that it reads, for which a commit waits.
 */
public final class Warehouse implements Closeable {
  private static final Pattern NAME = Pattern.compile("[a-z0-9_]{1,128}");
  private static final String JSON = ".json";

  // The names of locks.
  private static final String METADATA = "metadata";
  private static final String READ = "read ";
  private static final String WRITE = "write ";
  private static final String ALIVE = "alive ";

  private final Path root;
  private final Documents documents;
  private final Function<String, Runnable> waits;
  private final Map<TableName, Table> temporaries = new HashMap<>();

  /** Null while nothing is stored. */
  private Locks locks;

  /**
   * Creates nothing. A null {@code folder} is the user's own warehouse. Given what is waited for,
   * {@code waits} gives what runs again and again during that wait.
   */
  public Warehouse(Path folder, Function<String, Runnable> waits) {
    root = (folder != null ? folder : usualFolder()).toAbsolutePath().normalize();
    documents = new Documents(root);
    this.waits = waits;
  }

  private static Path home() {
    String home = System.getenv().getOrDefault("HOME", "");
    return Path.of(home.isEmpty() ? System.getProperty("user.home") : home);
  }

  private static Path usualFolder() {
    String data = System.getenv().getOrDefault("XDG_DATA_HOME", "");
    return (data.startsWith("/") ? Path.of(data) : home().resolve(".local/share"))
        .resolve("ferry/warehouse");
  }

  public Path root() {
    return root;
  }

  Path metadata() {
    return root.resolve(".ferry");
  }

  Documents documents() {
    return documents;
  }

  Map<TableName, Table> temporaries() {
    return temporaries;
  }

  Path tablesOf(String database) {
    return metadata().resolve("tables").resolve(database);
  }

  Path fileOf(TableName name) {
    return tablesOf(name.database()).resolve(name.table() + JSON);
  }

  Path fileOf(String database) {
    return metadata().resolve("databases").resolve(database + JSON);
  }

  private Path journals() {
    return metadata().resolve("journals");
  }

  public static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new Refusal(
          "`" + name + "` is not a valid name: it takes up to 128 letters, digits and underscores");
    }
  }

  private boolean isStored() throws IOException {
    if (locks == null && Files.isDirectory(journals())) {
      locks = new Locks(metadata().resolve("lock"));
    }
    return locks != null;
  }

  private interface Reading<T> {
    T get() throws IOException;
  }

  /** Runs while no commit does, and after what killed processes left has been put right. */
  private <T> T settled(Reading<T> reading) throws IOException {
    if (!isStored() || locks.holds(METADATA)) {
      return reading.get();
    }
    locks.take(List.of(METADATA), false, waits.apply("the warehouse"));
    try {
      recover();
      return reading.get();
    } finally {
      locks.release(METADATA::equals);
    }
  }

  /** Cleans up after killed processes. */
  public void settle() throws IOException {
    settled(() -> null);
  }

  private void recover() throws IOException {
    for (Path file : Folders.entries(journals())) {
      String alive = ALIVE + file.getFileName();
      if (locks.holds(alive) || !locks.tryTake(List.of(alive), false)) {
        continue;
      }
      try {
        if (Files.exists(file)) {
          recover(Journal.read(file, root));
        }
      } finally {
        locks.release(alive::equals);
      }
    }
  }

  private void recover(Journal journal) throws IOException {
    if (locks.isWritable()) {
      journal.undo();
      journal.cleanUp();
    } else if (journal.isHalfDone()) {
      throw new Refusal(
          "a write to " + root + " was cut short. Someone who may write there must run ferry hive");
    }
  }

  /** Null if there is none. */
  public Database database(String name) throws IOException {
    return settled(
        () -> {
          if (NAME.matcher(name).matches() && Files.exists(fileOf(name))) {
            return documents.readDatabase(name, fileOf(name));
          }
          return name.equals(Database.DEFAULT)
              ? new Database(name, "Default Hive database", root, "public", Map.of())
              : null;
        });
  }

  public Database requireDatabase(String name) throws IOException {
    Database database = database(name);
    if (database == null) {
      throw new Refusal("Database does not exist: " + name);
    }
    return database;
  }

  private SortedSet<String> namesIn(Path folder) throws IOException {
    SortedSet<String> names = new TreeSet<>();
    for (Path file : settled(() -> Folders.entries(folder))) {
      String name = file.getFileName().toString();
      if (name.endsWith(JSON)) {
        names.add(name.substring(0, name.length() - JSON.length()));
      }
    }
    return names;
  }

  public SortedSet<String> databases() throws IOException {
    SortedSet<String> names = namesIn(metadata().resolve("databases"));
    names.add(Database.DEFAULT);
    return names;
  }

  public SortedSet<String> tables(String database) throws IOException {
    requireDatabase(database);
    SortedSet<String> names = namesIn(tablesOf(database));
    for (TableName name : temporaries.keySet()) {
      if (name.database().equals(database)) {
        names.add(name.table());
      }
    }
    return names;
  }

  /** Null if there is none. A temporary table hides another of its name. */
  public Table find(TableName name) throws IOException {
    return temporaries.containsKey(name) ? temporaries.get(name).copy() : findLasting(name);
  }

  public Table findLasting(TableName name) throws IOException {
    if (!NAME.matcher(name.database()).matches() || !NAME.matcher(name.table()).matches()) {
      return null;
    }
    return settled(
        () -> Files.exists(fileOf(name)) ? documents.readTable(name, fileOf(name)) : null);
  }

  public Table require(TableName name) throws IOException {
    Table table = find(name);
    if (table == null) {
      throw new Refusal("Table not found " + name);
    }
    return table;
  }

  /** As {@link #find}, and the table's files stay as they are until the statement ends. */
  public Table read(TableName name) throws IOException {
    if (!temporaries.containsKey(name) && isStored()) {
      locks.take(List.of(READ + name), true, waits.apply(name.toString()));
    }
    return find(name);
  }

  /**
   * Begins a change, once no other process is changing the tables, databases or folders with these
   * names. With no names, only temporary tables may change.
   */
  public Change change(Collection<?> names) throws IOException {
    List<String> claimed = names.stream().map(Object::toString).toList();
    String id = Long.toHexString(ThreadLocalRandom.current().nextLong());
    if (claimed.isEmpty()) {
      return new Change(this, new Journal(null, documents), id, claimed);
    }
    if (!isStored()) {
      Files.createDirectories(journals());
    }
    if (isStored() && !locks.isWritable()) {
      throw new Refusal("the warehouse " + root + " is read-only");
    }
    locks.take(locksOf(WRITE, claimed), false, waits.apply(String.join(", ", claimed)));
    locks.take(List.of(ALIVE + id), false, waits.apply("the warehouse"));
    return new Change(this, new Journal(journals().resolve(id), documents), id, claimed);
  }

  /** Begins a change to a table that may be temporary. */
  public Change change(Table table) throws IOException {
    return change(table.temporary ? List.of() : List.of(table.name));
  }

  /**
   * Begins a change to what this name finds. Look it up afterwards, when it can no longer change.
   */
  public Change change(TableName name) throws IOException {
    return change(isTemporary(name) ? List.of() : List.of(name));
  }

  public boolean isTemporary(TableName name) {
    return temporaries.containsKey(name);
  }

  private static List<String> locksOf(String kind, List<String> names) {
    return names.stream().map(name -> kind + name).toList();
  }

  void exclusively(List<String> claimed, Change.Steps steps) throws IOException {
    if (!claimed.isEmpty()) {
      locks.release(name -> name.startsWith(READ));
      locks.take(locksOf(READ, claimed), false, waits.apply(String.join(", ", claimed)));
    }
    settled(
        () -> {
          steps.take();
          return null;
        });
  }

  public void endStatement() throws IOException {
    if (locks != null) {
      locks.release(name -> true);
    }
  }

  /** Refuses to empty a folder that holds far more than one table's or one query's files. */
  public void checkMayWipe(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return;
    }
    Path real = Folders.real(folder);
    List<Map.Entry<Path, String>> precious = new ArrayList<>();
    precious.add(Map.entry(home(), "the home folder"));
    precious.add(Map.entry(Path.of(""), "the working folder"));
    precious.add(Map.entry(metadata(), "the warehouse"));
    precious.add(Map.entry(Path.of(System.getProperty("java.home")), "Java"));
    for (String system : List.of("/tmp", "/usr", "/etc", "/var", "/dev")) {
      precious.add(Map.entry(Path.of(system), "the system's " + system));
    }
    for (Map.Entry<Path, String> each : precious) {
      if (Folders.real(each.getKey()).startsWith(real)) {
        throw new Refusal(
            "this would delete what %s holds, and so %s. Name a folder of its own"
                .formatted(folder, each.getValue()));
      }
    }
    if (real.startsWith(Folders.real(metadata()))) {
      throw new Refusal(folder + " holds the warehouse's metadata");
    }
  }

  @Override
  public void close() throws IOException {
    if (locks != null) {
      locks.close();
    }
  }
}
