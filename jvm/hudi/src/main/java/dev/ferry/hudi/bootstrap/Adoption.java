package dev.ferry.hudi.bootstrap;

import dev.ferry.api.SqlType;
import dev.ferry.hudi.source.SourceFile;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Stored;
import dev.ferry.hudi.table.Table;
import dev.ferry.hudi.value.Order;
import dev.ferry.hudi.value.Schemas;
import dev.ferry.hudi.write.Columns;
import dev.ferry.hudi.write.Progress;
import dev.ferry.hudi.write.Target;
import dev.ferry.hudi.write.Workers;
import dev.ferry.hudi.write.Writer;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.frame.Host;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.hudi.common.bootstrap.index.BootstrapIndex;
import org.apache.hudi.common.model.BootstrapFileMapping;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieActiveTimeline;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.marker.WriteMarkersFactory;

/** A new table's first commit, by which Parquet files become its rows and stay where they are. */
public final class Adoption {
  private final Spec spec;
  private final Settings settings;
  private final Schema schema;
  private final Path root;
  private final List<Path> files;
  private final Set<String> typedByFolder = new TreeSet<>();
  private boolean hasInt96;

  /** {@code types} is a STRUCT of the table's columns. */
  public Adoption(Spec spec, SqlType types) throws IOException {
    this.spec = spec;
    settings = Target.of(spec).settings();
    schema = new Columns(null, types, settings, List.of()).schema();
    Stored.resolveColumns(settings, schema);
    Order.check(schema, settings.ordering());
    root = Path.of(spec.text("source"));
    files = spec.list("files").stream().map(Path::of).toList();
    for (String name : types.names()) {
      if (name.toLowerCase(Locale.ROOT).startsWith("_hoodie_")) {
        throw refusal(root, "it has Hudi's own column " + name);
      }
    }
  }

  static Failure refusal(Path what, String why) {
    return Faults.unsupported(
        "METADATA_ONLY cannot leave %s as it is: %s. FULL_RECORD can rewrite it"
            .formatted(what, why));
  }

  /** Returns how many rows the files have. */
  public long run() throws IOException, InterruptedException, ExecutionException {
    long rows = 0;
    Progress.begin("checking files", files.size());
    for (Path file : files) {
      Workers.checkStopped();
      rows += check(file);
      Progress.advance(1);
    }
    Table table =
        Table.create(
            spec.table(),
            Stored.properties(
                settings,
                Stored.builder(settings, schema)
                    .setBootstrapIndexEnable(true)
                    .setBootstrapBasePath(root.toString())));
    Progress.begin("writing skeletons", rows);
    try (Workers workers = new Workers(spec.number("threads"));
        Writer writer = new Writer(table, settings, schema, workers.count)) {
      commit(writer, workers);
    }
    warnOfSpark();
    return rows;
  }

  private void warnOfSpark() {
    if (hasInt96) {
      Host.warn(
          "the source has INT96 timestamps. Spark reads the table, and its own upserts need the"
              + " settings in docs/hudi-migration.md");
    }
    for (String column : typedByFolder) {
      Host.warn(
          "the partition column %s is a date or a decimal. Spark reads the table, and cannot rewrite the files that stay"
              .formatted(column));
    }
  }

  /** Refuses a file that readers could not read later. Returns how many rows it has. */
  private long check(Path file) throws IOException {
    try (InputStream start = Files.newInputStream(file)) {
      if (!new String(start.readNBytes(4), StandardCharsets.ISO_8859_1).equals("PAR1")) {
        throw refusal(file, "it is not a Parquet file");
      }
    }
    if (!file.startsWith(root)) {
      throw refusal(file, "it is outside the table's folder, " + root);
    }
    try (SourceFile rows = new SourceFile(root, file, schema)) {
      for (String column : spec.list("partition_columns")) {
        if (rows.stores(column)) {
          continue;
        }
        if (settings.columns(Setting.PARTITION).stream().noneMatch(column::equalsIgnoreCase)) {
          throw refusal(file, "only its folder has " + column + ", which is no partition field");
        }
        if (!Schemas.logicalName(Schemas.required(Schemas.find(schema, column).schema()))
            .isEmpty()) {
          typedByFolder.add(column);
        }
        String path = ("/" + root.relativize(file)).toLowerCase(Locale.ROOT);
        if (!path.contains("/" + column.toLowerCase(Locale.ROOT) + "=")) {
          throw refusal(file, "no folder above it is named " + column + "=VALUE");
        }
      }
      hasInt96 |= rows.hasInt96();
      return rows.rowCount();
    } catch (HoodieException e) {
      throw refusal(file, e.getMessage());
    }
  }

  private void commit(Writer writer, Workers workers)
      throws InterruptedException, ExecutionException {
    HoodieTableMetaClient meta = writer.table().meta();
    HoodieActiveTimeline timeline = meta.getActiveTimeline();
    timeline.createNewInstant(instant(meta, HoodieInstant.State.REQUESTED));
    timeline.transitionRequestedToInflight(
        instant(meta, HoodieInstant.State.REQUESTED), Option.empty());

    HoodieTable<?, ?, ?, ?> table =
        HoodieJavaTable.create(writer.config(), writer.table().engine());
    List<Skeleton> skeletons = Collections.synchronizedList(new ArrayList<>());
    List<Callable<Void>> tasks = new ArrayList<>();
    for (Path file : files) {
      int task = tasks.size();
      tasks.add(
          () -> {
            Skeleton.write(writer, table, root, file, task).ifPresent(skeletons::add);
            return null;
          });
    }
    workers.runAll(tasks);
    if (!skeletons.isEmpty()) {
      writeIndex(meta, skeletons);
    }

    HoodieCommitMetadata done = new HoodieCommitMetadata();
    done.setOperationType(WriteOperationType.BOOTSTRAP);
    done.addMetadata(HoodieCommitMetadata.SCHEMA_KEY, schema.toString());
    skeletons.forEach(each -> done.addWriteStat(each.stat().getPartitionPath(), each.stat()));
    timeline.saveAsComplete(instant(meta, HoodieInstant.State.INFLIGHT), Option.of(done));
    WriteMarkersFactory.get(writer.config().getMarkersType(), table, Skeleton.INSTANT)
        .quietDeleteMarkerDir(table.getContext(), 1);
  }

  private static HoodieInstant instant(HoodieTableMetaClient meta, HoodieInstant.State state) {
    return meta.createNewInstant(state, meta.getCommitActionType(), Skeleton.INSTANT);
  }

  private void writeIndex(HoodieTableMetaClient meta, List<Skeleton> skeletons) {
    try (BootstrapIndex.IndexWriter index =
        BootstrapIndex.getBootstrapIndex(meta).createWriter(root.toString())) {
      index.begin();
      skeletons.stream()
          .map(Skeleton::mapping)
          .collect(Collectors.groupingBy(BootstrapFileMapping::getPartitionPath))
          .forEach(index::appendNextPartition);
      index.finish();
    }
  }
}
