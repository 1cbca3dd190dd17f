package dev.ferry.hudi.parquet;

import dev.ferry.hudi.table.Table;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.avro.HoodieAvroWriteSupport;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.parquet.avro.HoodieAvroParquetSchemaConverter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;

/** Hudi's support for writing one base file, with the settings for Parquet's writers. */
public final class RowWriting extends HoodieAvroWriteSupport<Object> {
  private final MessageType type;
  private final Schema schema;
  private final HoodieWriteConfig config;
  private final KeyFooter keys;

  private RowWriting(MessageType type, Schema schema, HoodieWriteConfig config) {
    super(type, schema, Option.empty(), config.getProps());
    this.type = type;
    this.schema = schema;
    this.config = config;
    keys = new KeyFooter(config);
  }

  /** {@code schema} has Hudi's own columns. */
  public static RowWriting of(Schema schema, HoodieWriteConfig config) {
    return new RowWriting(typeOf(schema), schema, config);
  }

  /** How Hudi lays out such records. */
  public static MessageType typeOf(Schema schema) {
    return HoodieAvroParquetSchemaConverter.getAvroSchemaConverter(Table.storage().unwrap())
        .convert(schema);
  }

  public MessageType type() {
    return type;
  }

  public Schema schema() {
    return schema;
  }

  private final class Builder extends ParquetWriter.Builder<Object, Builder> {
    @SuppressWarnings("deprecation") // The other constructor would not go through Hadoop's files.
    Builder(Path file) {
      super(file);
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    protected WriteSupport<Object> getWriteSupport(Configuration unused) {
      return RowWriting.this;
    }
  }

  CompressionCodecName codec() {
    return CompressionCodecName.fromConf(config.getParquetCompressionCodec());
  }

  long groupBytes() {
    return config.getParquetBlockSize();
  }

  /** For a {@link FlatFile}. No reader looks for a sequence number, and keys do not repeat. */
  ParquetProperties encoding() {
    return ParquetProperties.builder()
        .withPageSize(config.getParquetPageSize())
        .withDictionaryPageSize(config.getParquetPageSize())
        .withDictionaryEncoding(config.parquetDictionaryEnabled())
        .withSizeStatisticsEnabled(false)
        .withDictionaryEncoding(HoodieRecord.COMMIT_SEQNO_METADATA_FIELD, false)
        .withDictionaryEncoding(HoodieRecord.RECORD_KEY_METADATA_FIELD, false)
        .withStatisticsEnabled(HoodieRecord.COMMIT_SEQNO_METADATA_FIELD, false)
        .build();
  }

  /** Creates a file that takes records. */
  public ParquetWriter<Object> open(Path file) throws IOException {
    return new Builder(file)
        .withConf(Table.storage().unwrap())
        .withCompressionCodec(codec())
        .withRowGroupSize(groupBytes())
        .withPageSize(config.getParquetPageSize())
        .withDictionaryPageSize(config.getParquetPageSize())
        .withDictionaryEncoding(config.parquetDictionaryEnabled())
        .build();
  }

  /** {@code key} must not change afterwards. */
  public void addKey(byte[] key) {
    keys.add(key);
  }

  @Override
  public FinalizedWriteContext finalizeWrite() {
    keys.entries().forEach(this::addFooterMetadata);
    return super.finalizeWrite();
  }
}
