package dev.ferry.hudi.write;

import dev.ferry.hudi.table.Operation;
import dev.ferry.hudi.table.Table;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Failures;
import dev.ferry.runtime.error.Status;
import dev.ferry.runtime.frame.Host;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hudi.client.common.JavaTaskContextSupplier;
import org.apache.hudi.common.engine.TaskContextSupplier;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.CommitUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.table.HoodieTable;

/** One instant, from its request to its completion. Closing it before that rolls it back. */
public final class Commit implements AutoCloseable {
  final Writer writer;
  final String instant;
  final HoodieTable<?, ?, ?, ?> table;
  private final String action;
  private boolean isComplete;

  /** Hudi first rolls back what a killed writer left. */
  Commit(Writer writer) {
    this.writer = writer;
    Operation operation = writer.settings().operation();
    HoodieTableMetaClient meta = writer.table().meta();
    action = CommitUtils.getCommitActionType(operation.type(), meta.getTableType());
    instant = writer.client().startCommit(action);
    table = writer.client().initTable(operation.type(), Option.of(instant));
    writer.client().preWrite(instant, operation.type(), table.getMetaClient());
    HoodieInstant requested = meta.createNewInstant(HoodieInstant.State.REQUESTED, action, instant);
    HoodieCommitMetadata plan = new HoodieCommitMetadata();
    plan.setOperationType(operation.type());
    if (operation.overwrites()) {
      table.getActiveTimeline().transitionReplaceRequestedToInflight(requested, Option.of(plan));
    } else {
      table.getActiveTimeline().transitionRequestedToInflight(requested, Option.of(plan));
    }
  }

  public static TaskContextSupplier taskNumbered(int number) {
    return new JavaTaskContextSupplier() {
      @Override
      public Supplier<Integer> getPartitionIdSupplier() {
        return () -> number;
      }
    };
  }

  /** {@code replaced} has, by partition, the file groups that an overwrite ends. */
  void complete(
      List<HoodieWriteStat> stats, Map<String, String> notes, Map<String, List<String>> replaced) {
    Map<String, String> signed = new HashMap<>(notes);
    signed.putAll(Compactions.SIGNATURE);
    try {
      writer
          .client()
          .commitStats(
              instant,
              stats,
              Option.of(signed),
              action,
              replaced,
              Option.of((meta, metadata) -> checkAlone()));
      isComplete = true;
    } catch (RuntimeException e) {
      // Cleaning, archiving and compaction follow the commit.
      isComplete = Table.open(writer.table().folder()).commits().containsInstant(instant);
      if (!isComplete) {
        throw e;
      }
      List<Throwable> chain = Failures.chain(e);
      Host.warn(
          "the commit %s is complete, but the upkeep after it failed: %s"
              .formatted(instant, Failures.describe(chain.get(chain.size() - 1))));
    }
  }

  // Spark and Flink do not take ferry's lock.
  private void checkAlone() {
    HoodieTimeline before = writer.table().commits();
    for (HoodieInstant each : Table.open(writer.table().folder()).commits().getInstants()) {
      if (!before.containsOrBeforeTimelineStarts(each.requestedTime())) {
        throw new Failure(
            Status.BAD_STATE,
            "another writer committed %s to %s meanwhile, so nothing was written. Run this again"
                .formatted(each.requestedTime(), writer.table().folder()));
      }
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Hudi has no other way to roll back one commit.
  public void close() {
    if (!isComplete && !Table.open(writer.table().folder()).commits().containsInstant(instant)) {
      writer.client().rollback(instant);
    }
  }
}
