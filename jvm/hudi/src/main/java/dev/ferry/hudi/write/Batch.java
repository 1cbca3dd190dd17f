package dev.ferry.hudi.write;

import dev.ferry.api.SqlType;
import dev.ferry.hudi.read.Snapshot;
import dev.ferry.hudi.spill.Bytes;
import dev.ferry.hudi.spill.Entry;
import dev.ferry.hudi.spill.Sorter;
import dev.ferry.hudi.spill.Spool;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Operation;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Stored;
import dev.ferry.hudi.table.Table;
import dev.ferry.hudi.value.Order;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.avro.Schema;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.util.ClusteringUtils;

/**
 * Rows on their way into a table as one commit. They are sorted by key, with the stored versions of
 * those keys among them; each key is settled; and then the file groups are written side by side.
 */
public final class Batch implements AutoCloseable {
  private static final int MOST_SORTED_BYTES = 64 << 20;

  /**
   * What a write did, in keys.
   *
   * @param late how many the table has a later version of
   * @param repeated whether {@code instant} is an earlier commit, which had the batch's id
   */
  public record Outcome(
      String instant, long inserted, long updated, long deleted, long late, boolean repeated) {}

  private final Spec spec;
  private final SqlType types;
  private final Settings settings;
  private final Columns columns;
  private final boolean matchesKeys;
  private final Sorter.By by;
  private final Sorter sorter;
  private final Spool spool = new Spool();
  private final Placement placement = new Placement(spool);
  private final Workers workers;
  private final Intake intake;

  /** {@code types} is a STRUCT of the rows' columns. Nothing is written before {@link #commit}. */
  public Batch(Spec spec, Target target, SqlType types) {
    this.spec = spec;
    this.types = types;
    settings = target.settings();
    columns = columnsFor(target);
    Operation operation = settings.operation();
    if (settings.aggregates() && operation == Operation.UPSERT && combinedWith() == null) {
      throw Faults.unsupported(
          spec.table() + " merges rows column by column, which only `ferry merge --into` does");
    }
    if (target.table() == null && operation == Operation.DELETE) {
      throw new Failure(Status.NOT_FOUND, spec.table() + " is not a Hudi table to delete from");
    }
    boolean combines = Boolean.parseBoolean(settings.tuning().get(Settings.COMBINE_INSERTS));
    matchesKeys = operation.looksUpKeys() || (combines && !settings.columns(Setting.KEY).isEmpty());
    by = settings.hasGlobalKeys() ? Sorter.By.KEY : Sorter.By.PARTITION_AND_KEY;
    long bytes = Math.min(MOST_SORTED_BYTES, Runtime.getRuntime().maxMemory() / 5);
    sorter = new Sorter(by, (int) Long.highestOneBit(bytes));
    workers = new Workers(spec.number("threads"));
    String label = Objects.requireNonNullElse(spec.text("input"), "the input");
    intake =
        new Intake(settings, columns, matchesKeys ? sorter::addAll : this::insert, workers, label);
  }

  private void insert(Bytes entries) {
    Entry entry = new Entry();
    entry.array = entries.array;
    for (; entry.start < entries.length; entry.start += entry.length()) {
      placement.add(entry);
    }
  }

  /** The commit whose rows the batch's have been combined with, or null. */
  private String combinedWith() {
    return spec.text("combined_with");
  }

  private Columns columnsFor(Target target) {
    Columns made = new Columns(target.schema(), types, target.settings(), spec.list("inferred"));
    Stored.resolveColumns(target.settings(), made.schema());
    Order.check(made.schema(), target.settings().ordering());
    return made;
  }

  /** It keeps {@code row}. */
  public void add(Object[] row) throws InterruptedException, ExecutionException {
    intake.add(row);
  }

  @SuppressWarnings("try") // The lock is only held.
  public Outcome commit() throws Exception {
    intake.finish();
    try (TableLock lock = TableLock.take(spec.table())) {
      Target now = Target.of(spec);
      String id = spec.text("batch_id");
      String earlier =
          id == null || now.table() == null ? null : BatchIds.commitOf(now.table(), id);
      if (earlier != null) {
        return new Outcome(earlier, 0, 0, 0, 0, true);
      }
      checkUnchanged(now);
      intake.partitions.checkApart(spec.table());
      Schema schema = columns.schema();
      Table table =
          now.table() != null
              ? Compactions.finishOwn(now.table(), settings)
              : Table.create(
                  spec.table(), Stored.properties(settings, Stored.builder(settings, schema)));
      try (Writer writer = new Writer(table, settings, schema, workers.count)) {
        return write(writer, id);
      }
    }
  }

  // The rows were read before the lock was taken.
  private void checkUnchanged(Target now) {
    if (!columnsFor(now).schema().equals(columns.schema())
        || !now.settings().storesAs(settings)
        || (combinedWith() != null && !combinedWith().equals(now.instant()))) {
      throw new Failure(
          Status.BAD_STATE,
          "another writer changed %s meanwhile, so nothing was written. Run this again"
              .formatted(spec.table()));
    }
  }

  private Outcome write(Writer writer, String id) throws Exception {
    Operation operation = settings.operation();
    Snapshot snapshot = Snapshot.latest(writer.table());
    boolean needsAll =
        operation == Operation.INSERT_OVERWRITE_TABLE
            || (settings.hasGlobalKeys() && operation.looksUpKeys());
    List<FileSlice> slices =
        snapshot.slices(needsAll ? snapshot.partitions() : intake.partitions.paths());
    Obstacles.checkUnbucketed(writer.table(), slices);
    List<Group> groups = new ArrayList<>();
    Map<String, List<String>> replaced = new HashMap<>();
    for (FileSlice slice : slices) {
      String partition = slice.getPartitionPath();
      groups.add(new Group(intake.partitions.number(partition), slice, spool.lane()));
      if (operation.overwrites()) {
        replaced.computeIfAbsent(partition, absent -> new ArrayList<>()).add(slice.getFileId());
      }
    }
    if (operation.looksUpKeys() && intake.rows > 0) {
      findStoredKeys(new StoredKeys(writer, snapshot, intake.keys, sorter), groups);
    }
    Matcher matcher = settle(writer, groups);
    Stored.update(writer.table(), settings);
    try (Commit commit = new Commit(writer)) {
      List<HoodieWriteStat> stats = writeGroups(commit, snapshot, groups);
      Progress.begin("committing", 0);
      commit.complete(stats, BatchIds.notes(id), replaced);
      return new Outcome(
          commit.instant, matcher.inserted, matcher.updated, matcher.deleted, matcher.late, false);
    }
  }

  private void findStoredKeys(StoredKeys keys, List<Group> groups)
      throws InterruptedException, ExecutionException {
    Progress.begin("finding keys", groups.stream().mapToLong(Group::storedBytes).sum());
    List<Callable<Void>> tasks = new ArrayList<>();
    for (Group group : groups) {
      int number = tasks.size();
      tasks.add(
          () -> {
            keys.add(group, number);
            Progress.advance(group.storedBytes());
            return null;
          });
    }
    workers.runAll(tasks);
  }

  /** Adds the groups that the commit begins. */
  private Matcher settle(Writer writer, List<Group> groups)
      throws IOException, InterruptedException {
    Progress.begin("sorting", intake.rows);
    boolean hasLogs = settings.is(Setting.TYPE, "MERGE_ON_READ");
    Matcher matcher = new Matcher(groups, placement, !hasLogs, combinedWith() != null);
    try (sorter) {
      matcher.inserted = matchesKeys ? 0 : intake.rows;
      matcher.match(sorter.sorted(), by);
    }
    Set<HoodieFileGroupId> clustering =
        ClusteringUtils.getAllFileGroupsInPendingClusteringPlans(writer.table().meta()).keySet();
    // Hudi's reader takes up to twice a log's size in heap, which a later run must be able to give.
    long mostLogBytes = Runtime.getRuntime().maxMemory() / workers.count / 8;
    for (Group group : groups) {
      group.isRewritten |= group.isTouched() && group.logBytesAfter() > mostLogBytes;
      if (clustering.contains(group.slice.getFileGroupId())
          && (group.isTouched() || settings.operation().overwrites())) {
        throw new Failure(
            Status.BAD_STATE,
            "the batch changes files of %s that wait to be clustered. Let the clustering end first"
                .formatted(spec.table()));
      }
    }
    boolean fills =
        settings.operation() == Operation.UPSERT || settings.operation() == Operation.INSERT;
    long limit = fills ? writer.config().getParquetSmallFileLimit() : 0;
    List<Group> small =
        groups.stream()
            .filter(each -> each.storedBytes() < limit)
            .filter(each -> !clustering.contains(each.slice.getFileGroupId()))
            .toList();
    groups.addAll(
        placement.place(small, hasLogs, writer.config().getParquetMaxFileSize(), workers.count));
    return matcher;
  }

  private List<HoodieWriteStat> writeGroups(Commit commit, Snapshot snapshot, List<Group> groups)
      throws InterruptedException, ExecutionException {
    List<Group> touched =
        groups.stream()
            .filter(Group::isTouched)
            .sorted(Comparator.comparing(Group::work).reversed())
            .toList();
    Progress.begin("writing", touched.stream().mapToLong(Group::work).sum());
    List<HoodieWriteStat> stats = Collections.synchronizedList(new ArrayList<>());
    List<Callable<Void>> tasks = new ArrayList<>();
    for (Group group : touched) {
      String partition = intake.partitions.path(group.partition);
      int task = tasks.size();
      tasks.add(
          () -> {
            stats.addAll(new GroupWriter(commit, snapshot, group, partition, task).write());
            return null;
          });
    }
    try (workers) {
      workers.runAll(tasks);
    }
    return stats;
  }

  @Override
  public void close() throws IOException {
    try (spool;
        sorter) {
      workers.close();
    }
  }
}
