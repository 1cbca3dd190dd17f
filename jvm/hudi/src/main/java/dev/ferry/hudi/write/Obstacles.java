package dev.ferry.hudi.write;

import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Table;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.hudi.common.heartbeat.HoodieHeartbeatUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** Refuses a table that a write of ferry's would harm. */
final class Obstacles {
  /** The parts of the metadata table that Hudi's own writers build again by default. */
  private static final Set<String> REBUILT = Set.of("files", "column_stats", "partition_stats");

  /** Hudi's own default: two beats, a minute apart. */
  private static final long HEARTBEAT_MILLIS = 120_000;

  private Obstacles() {}

  static void checkSettings(Settings given) {
    if (Boolean.parseBoolean(given.tuning().get(Settings.METADATA_TABLE))) {
      throw Faults.usage(Settings.METADATA_TABLE + "=true: ferry keeps no metadata table");
    }
  }

  /** What lasts, and so can be told before any row is read. */
  static void checkFeatures(Table table, Settings settings) {
    HoodieTableConfig config = table.config();
    TableSchemaResolver schemas = new TableSchemaResolver(table.meta());
    refuse(table, config.isCDCEnabled(), "hoodie.table.cdc.enabled=true");
    refuse(table, !config.populateMetaFields(), "hoodie.populate.meta.fields=false");
    refuse(
        table,
        config.shouldDropPartitionColumns(),
        "hoodie.datasource.write.drop.partition.columns=true");
    refuse(table, config.isMultipleBaseFileFormatsEnabled(), "base files of several formats");
    refuse(
        table,
        schemas.getTableInternalSchemaFromCommitMetadata().isPresent(),
        "hoodie.schema.on.read.enable=true");
    for (String index : config.getMetadataPartitions()) {
      if (!REBUILT.contains(index) && !settings.tuning().containsKey(Settings.METADATA_TABLE)) {
        throw Faults.unsupported(
            "%s has the index %s, which ferry cannot keep up. To drop it, pass --set %s=false"
                .formatted(table.folder(), index, Settings.METADATA_TABLE));
      }
    }
  }

  /** A bucket index shows only in the ids of its file groups, which all begin with a number. */
  static void checkUnbucketed(Table table, List<FileSlice> slices) {
    refuse(
        table,
        !slices.isEmpty()
            && slices.stream().allMatch(each -> each.getFileId().matches("00000\\d{3}-.*")),
        "a bucket index");
  }

  private static void refuse(Table table, boolean has, String what) {
    if (has) {
      throw Faults.unsupported(table.folder() + " has " + what + ", which ferry can only read");
    }
  }

  /** What may pass. To be called under the lock. */
  static void checkTimeline(Table table, boolean sharesLock) throws IOException {
    HoodieTimeline all = table.meta().getActiveTimeline();
    String now = HoodieInstantTimeGenerator.getCurrentInstantTimeStr();
    for (HoodieInstant each : all.getInstants()) {
      String instant = each.requestedTime();
      if (instant.compareTo(now) > 0) {
        throw new Failure(
            Status.BAD_STATE,
            "%s has the instant %s, and it is only %s here, so a commit would be hidden behind it."
                    .formatted(table.folder(), instant, now)
                + " Set TZ to the zone of the table's other writers");
      }
      if (!each.isCompleted() && !sharesLock && isBeating(table, instant)) {
        throw new Failure(
            Status.BAD_STATE,
            "another writer is at work on %s, in the instant %s. Run this again when it has ended"
                .formatted(table.folder(), instant));
      }
    }
  }

  private static boolean isBeating(Table table, String instant) throws IOException {
    long last =
        HoodieHeartbeatUtils.getLastHeartbeatTime(
            table.meta().getStorage(), table.folder().toString(), instant);
    return System.currentTimeMillis() - last < HEARTBEAT_MILLIS;
  }
}
