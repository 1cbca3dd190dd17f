package dev.ferry.hudi.function;

import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Table;
import dev.ferry.hudi.write.BatchIds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.TimelineUtils;

/** The instants of a table that are not archived, oldest first. SPEC has the member table. */
public final class Timeline {
  /** All after the state are of a completed commit alone. */
  public record Line(
      String instant,
      String action,
      String state,
      String operation,
      Long inserted,
      Long updated,
      Long deleted,
      Long files,
      String batchId) {}

  public Iterator<Line> evaluate(String text, int unused) {
    Spec spec = new Spec(text);
    try {
      Table table = Table.open(spec.table());
      List<Line> lines = new ArrayList<>();
      for (HoodieInstant each : table.meta().getActiveTimeline().getInstants()) {
        lines.add(describe(table, each));
      }
      return lines.iterator();
    } catch (IOException | RuntimeException e) {
      throw Faults.explain("cannot read " + spec.table(), e);
    }
  }

  private static Line describe(Table table, HoodieInstant instant) throws IOException {
    String time = instant.requestedTime();
    String state = instant.getState().name().toLowerCase(Locale.ROOT);
    if (!table.commits().containsInstant(instant)) {
      return new Line(time, instant.getAction(), state, null, null, null, null, null, null);
    }
    HoodieCommitMetadata commit = TimelineUtils.getCommitMetadata(instant, table.commits());
    return new Line(
        time,
        instant.getAction(),
        state,
        commit.getOperationType() == null ? null : commit.getOperationType().value(),
        sum(commit, HoodieWriteStat::getNumInserts),
        sum(commit, HoodieWriteStat::getNumUpdateWrites),
        sum(commit, HoodieWriteStat::getNumDeletes),
        sum(commit, stat -> 1),
        commit.getMetadata(BatchIds.ID));
  }

  private static long sum(HoodieCommitMetadata commit, ToLongFunction<HoodieWriteStat> count) {
    return commit.getWriteStats().stream().mapToLong(count).sum();
  }
}
