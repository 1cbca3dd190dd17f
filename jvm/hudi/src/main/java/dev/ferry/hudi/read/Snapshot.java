package dev.ferry.hudi.read;

import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Table;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.internal.schema.InternalSchema;
import org.apache.hudi.metadata.FileSystemBackedTableMetadata;

/** A table as of one completed commit: its schema, and the files that hold its rows. */
public final class Snapshot {
  final Table table;

  /** The last commit, or null if there is none. */
  final String instant;

  /** Which commits' rows are wanted, or null for all. */
  final Predicate<String> commits;

  final Option<InternalSchema> internalSchema;
  private final HoodieTimeline visible;
  private final boolean skipsLogs;
  private final Schema schema;

  private Snapshot(Table table, String asOf, Predicate<String> commits, boolean skipsLogs)
      throws Exception {
    this.table = table;
    this.commits = commits;
    this.skipsLogs = skipsLogs;
    HoodieTimeline done = table.commits();
    HoodieInstant last =
        (asOf == null ? done : done.findInstantsBeforeOrEquals(asOf)).lastInstant().orElse(null);
    instant = last == null ? null : last.requestedTime();
    visible = table.meta().getCommitsAndCompactionTimeline().filterCompletedAndCompactionInstants();
    TableSchemaResolver schemas = new TableSchemaResolver(table.meta());
    boolean isLatest = asOf == null || last == null;
    internalSchema =
        isLatest
            ? schemas.getTableInternalSchemaFromCommitMetadata()
            : schemas.getTableInternalSchemaFromCommitMetadata(instant);
    Schema own = isLatest ? table.schema() : schemas.getTableAvroSchema(last, false);
    schema =
        own == null || !table.config().populateMetaFields() ? own : withMetaColumns(own, schemas);
  }

  private static Schema withMetaColumns(Schema own, TableSchemaResolver schemas) {
    return HoodieAvroUtils.addMetadataFields(own, schemas.hasOperationField());
  }

  public static Snapshot latest(Table table) throws Exception {
    return new Snapshot(table, null, null, false);
  }

  /** By the members as_of, since and read_optimized. */
  public static Snapshot of(Spec spec) throws Exception {
    String asOf = spec.text("as_of") == null ? null : Instants.parse(spec.text("as_of"), "as-of");
    String since = spec.text("since") == null ? null : Instants.parse(spec.text("since"), "since");
    Table table = Table.open(spec.table());
    if (asOf != null) {
      Instants.checkKept(table, asOf);
    }
    if (since != null && !table.config().populateMetaFields()) {
      throw new Failure(
          Status.UNSUPPORTED, table.folder() + " does not record which commit wrote a row");
    }
    return new Snapshot(
        table,
        asOf,
        since == null ? null : Instants.after(table, since),
        spec.flag("read_optimized"));
  }

  /** With Hudi's own columns first, if the table has them. */
  public Schema schema() {
    if (schema == null) {
      throw new Failure(Status.NOT_FOUND, table.folder() + " has no commit, and so no columns");
    }
    return schema;
  }

  public List<String> partitions() throws IOException {
    return new FileSystemBackedTableMetadata(
            table.engine(), table.config(), table.meta().getStorage(), table.folder().toString())
        .getAllPartitionPaths().stream().sorted().toList();
  }

  /** One for each file group that may have wanted rows, partition after partition. */
  public List<FileSlice> slices(Collection<String> partitions) {
    List<FileSlice> found = new ArrayList<>();
    if (instant == null) {
      return found;
    }
    try (HoodieTableFileSystemView view =
        HoodieTableFileSystemView.fileListingBasedFileSystemView(
            table.engine(), table.meta(), visible)) {
      for (String partition : partitions) {
        view.getLatestMergedFileSlicesBeforeOrOn(partition, instant)
            .map(this::trimmed)
            .filter(slice -> !slice.isEmpty() && mayHaveWantedRows(slice))
            .sorted(
                Comparator.comparing(FileSlice::getBaseInstantTime)
                    .thenComparing(FileSlice::getFileId))
            .forEach(found::add);
      }
    }
    return found;
  }

  private FileSlice trimmed(FileSlice slice) {
    FileSlice kept = new FileSlice(slice.getFileGroupId(), slice.getBaseInstantTime());
    slice.getBaseFile().ifPresent(kept::setBaseFile);
    slice
        .getLogFiles()
        .filter(log -> !skipsLogs && log.getDeltaCommitTime().compareTo(instant) <= 0)
        .forEach(kept::addLogFile);
    return kept;
  }

  private boolean mayHaveWantedRows(FileSlice slice) {
    return commits == null || slice.hasLogFiles() || commits.test(slice.getBaseInstantTime());
  }
}
