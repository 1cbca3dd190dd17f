package dev.ferry.hudi.write;

import dev.ferry.hudi.read.SliceRows;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Table;
import dev.ferry.runtime.frame.Host;
import java.io.IOException;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.hudi.avro.HoodieAvroUtils;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;

/** Hudi's client for a table whose {@link TableLock} the caller holds. */
public final class Writer implements AutoCloseable {
  private static final long MOST_BLOCK_BYTES = 120 << 20;

  private final Table table;
  private final Settings settings;
  private final Schema schema;
  private final Schema withMetaColumns;
  private final long blockBytes;
  private final HoodieWriteConfig config;
  private final HoodieJavaWriteClient<?> client;
  private final Clock clock;
  private HoodieWriteConfig forLargeFiles;

  /** {@code schema} is without Hudi's own columns. Each of {@code threads} may write a file. */
  public Writer(Table table, Settings settings, Schema schema, int threads) throws IOException {
    this.table = table;
    this.settings = settings;
    this.schema = schema;
    withMetaColumns = HoodieAvroUtils.addMetadataFields(schema);
    blockBytes = Math.min(MOST_BLOCK_BYTES, Runtime.getRuntime().maxMemory() / 6 / threads);
    config = configure(new Properties());
    clock = new Clock(table.config().getTimelineTimezone());
    try {
      Obstacles.checkTimeline(table, config.getWriteConcurrencyMode().supportsMultiWriter());
      dropMetadataTable();
      client = new HoodieJavaWriteClient<>(table.engine(), config);
    } catch (IOException | RuntimeException e) {
      clock.close();
      throw e;
    }
  }

  // Left as it is, it would show other readers the files of before.
  private void dropMetadataTable() {
    if (table.config().isMetadataTableAvailable()) {
      Host.warn(
          "removing the metadata table of %s, which ferry does not keep up. Spark's next write builds it again"
              .formatted(table.folder()));
      HoodieTableMetadataUtil.deleteMetadataTable(table.meta(), table.engine(), false);
    }
  }

  private HoodieWriteConfig configure(Properties all) {
    all.putAll(table.config().getProps());
    all.putAll(Keys.properties(settings));
    all.putAll(SliceRows.spilling(Runtime.getRuntime().availableProcessors()));
    all.put("hoodie.parquet.compression.codec", "snappy");
    all.put("hoodie.parquet.block.size", String.valueOf(blockBytes));
    all.put("hoodie.logfile.data.block.max.size", String.valueOf(blockBytes));
    all.putAll(settings.tuning());
    all.put(Settings.METADATA_TABLE, "false");
    all.put(Setting.INDEX.key(), "SIMPLE");
    all.put("hoodie.embed.timeline.server", "false");
    all.put("hoodie.write.markers.type", "DIRECT");
    all.put("hoodie.write.auto.upgrade", "false");
    all.put("hoodie.write.record.positions", "false");
    return HoodieWriteConfig.newBuilder()
        .withEngineType(EngineType.JAVA)
        .withProperties(all)
        .withPath(table.folder().toString())
        .withSchema(schema.toString())
        .build();
  }

  public HoodieWriteConfig config() {
    return config;
  }

  /** With a token bloom filter, where a real one would take a third of the time and be full. */
  public synchronized HoodieWriteConfig configForLargeFiles() {
    if (forLargeFiles == null) {
      Properties token = new Properties();
      if (settings.tuning().keySet().stream().noneMatch(name -> name.contains("bloom"))) {
        token.put("hoodie.bloom.index.filter.type", "SIMPLE");
        token.put("hoodie.index.bloom.num_entries", "1000");
        token.put("hoodie.index.bloom.fpp", "0.5");
      }
      forLargeFiles = configure(token);
    }
    return forLargeFiles;
  }

  public HoodieJavaWriteClient<?> client() {
    return client;
  }

  /** As it was when this writer opened. */
  public Table table() {
    return table;
  }

  public Settings settings() {
    return settings;
  }

  public Schema schema() {
    return schema;
  }

  public Schema schemaWithMetaColumns() {
    return withMetaColumns;
  }

  @Override
  public void close() {
    try (clock) {
      client.close();
    }
  }
}
