package dev.ferry.hudi.table;

import dev.ferry.hudi.source.SourceReaders;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.model.HoodieFileFormat;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.storage.HoodieStorageUtils;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/** A Hudi table, with its timeline as it was when the table was opened. */
public record Table(Path folder, HoodieTableMetaClient meta) {
  private static final int OLDEST_VERSION = 6;

  private static final Configuration DEFAULTS = new Configuration();

  static {
    DEFAULTS.setClassLoader(Table.class.getClassLoader());
  }

  public static StorageConfiguration<Configuration> storage() {
    // Asking for a value loads them all, and a copy of what is loaded parses nothing.
    Objects.requireNonNull(DEFAULTS.get("fs.file.impl"));
    return new HadoopStorageConfiguration(new Configuration(DEFAULTS));
  }

  public static Path metaFolder(Path folder) {
    return folder.resolve(HoodieTableMetaClient.METAFOLDER_NAME);
  }

  public static boolean exists(Path folder) {
    return Stream.of(
            HoodieTableConfig.HOODIE_PROPERTIES_FILE,
            HoodieTableConfig.HOODIE_PROPERTIES_FILE_BACKUP)
        .anyMatch(name -> Files.exists(metaFolder(folder).resolve(name)));
  }

  public static Table open(Path folder) {
    if (!exists(folder)) {
      throw new Failure(
          Status.NOT_FOUND, folder + " is not a Hudi table: it has no .hoodie/hoodie.properties");
    }
    Table table = load(folder, storage());
    if (table.config().getBootstrapBasePath().isPresent()) {
      StorageConfiguration<?> withSource = storage();
      SourceReaders.install(withSource, folder, table.config().getBootstrapBasePath().get());
      table = load(folder, withSource);
    }
    int version = table.version();
    if (version < OLDEST_VERSION) {
      throw Faults.unsupported(
          "%s has table version %d, and ferry takes %d and later. Upgrade it with Hudi 0.14"
              .formatted(folder, version, OLDEST_VERSION));
    }
    if (table.config().getBaseFileFormat() != HoodieFileFormat.PARQUET) {
      throw Faults.unsupported(
          folder + " has " + table.config().getBaseFileFormat() + " files, not Parquet");
    }
    return table;
  }

  private static Table load(Path folder, StorageConfiguration<?> storage) {
    return new Table(
        folder,
        HoodieTableMetaClient.builder()
            .setConf(storage)
            .setBasePath(folder.toString())
            .setLoadActiveTimelineOnLoad(true)
            .build());
  }

  /** Refuses a place for a new table that holds other data, or lies inside a table. */
  public static void checkVacant(Path folder) throws IOException {
    for (Path outer = folder.getParent(); outer != null; outer = outer.getParent()) {
      if (exists(outer)) {
        throw new Failure(Status.EXISTS, folder + " is inside the Hudi table " + outer);
      }
    }
    if (!Files.exists(folder)) {
      return;
    }
    if (!Files.isDirectory(folder)) {
      throw new Failure(Status.EXISTS, folder + " is a file, and a Hudi table is a folder");
    }
    try (Stream<Path> entries = Files.list(folder)) {
      if (entries.anyMatch(each -> !each.getFileName().toString().startsWith("."))
          && !exists(folder)) {
        throw new Failure(
            Status.EXISTS,
            folder
                + " holds files, and is not a Hudi table. Name a new folder, or make a table of"
                + " them with `ferry hudi bootstrap`");
      }
    }
  }

  /** Makes an empty table. Its properties appear whole, by one rename. */
  public static Table create(Path folder, Properties properties) throws IOException {
    StoragePath base = new StoragePath(folder.toString());
    HoodieTableMetaClient.createTableLayoutOnStorage(
        storage(),
        base,
        properties,
        Integer.valueOf(properties.getProperty(HoodieTableConfig.TIMELINE_LAYOUT_VERSION.key())),
        false);
    String drafts = HoodieTableMetaClient.TEMPFOLDER_NAME;
    HoodieTableConfig.create(
        HoodieStorageUtils.getStorage(base, storage()), new StoragePath(base, drafts), properties);
    String name = HoodieTableConfig.HOODIE_PROPERTIES_FILE;
    Files.move(
        folder.resolve(drafts).resolve(name),
        metaFolder(folder).resolve(name),
        StandardCopyOption.ATOMIC_MOVE);
    return open(folder);
  }

  public HoodieTableConfig config() {
    return meta.getTableConfig();
  }

  public int version() {
    return config().getTableVersion().versionCode();
  }

  /** From version 8 on, an instant has a time of completion, and a log is of one commit. */
  public boolean hasCompletionTimes() {
    return version() >= 8;
  }

  public HoodieJavaEngineContext engine() {
    return new HoodieJavaEngineContext(meta.getStorageConf());
  }

  /** The completed commits that are not archived. */
  public HoodieTimeline commits() {
    return meta.getCommitsTimeline().filterCompletedInstants();
  }

  public List<String> partitionColumns() {
    return List.of(config().getPartitionFields().orElse(new String[0]));
  }

  /** The latest schema, without Hudi's own columns. Null if the table has none yet. */
  public Schema schema() {
    return new TableSchemaResolver(meta).getTableAvroSchemaIfPresent(false).orElse(null);
  }
}
