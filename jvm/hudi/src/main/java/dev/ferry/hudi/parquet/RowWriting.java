package dev.ferry.hudi.parquet;

import dev.ferry.hudi.table.Table;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.avro.HoodieAvroWriteSupport;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.parquet.avro.HoodieAvroParquetSchemaConverter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;

/** Hudi's support for writing one base file, which takes a {@link FlatRow} as well as a record. */
public final class RowWriting extends HoodieAvroWriteSupport<Object> {
  private final MessageType type;
  private final Schema schema;
  private final HoodieWriteConfig config;
  private final KeyFooter keys;
  private RecordConsumer out;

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
      super(new org.apache.hadoop.fs.Path(file.toString()));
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

  /** Creates the file. */
  public ParquetWriter<Object> open(Path file) throws IOException {
    String codec = config.getParquetCompressionCodec();
    return new Builder(file)
        .withConf(Table.storage().unwrap())
        .withCompressionCodec(CompressionCodecName.fromConf(codec.isEmpty() ? null : codec))
        .withRowGroupSize((long) config.getParquetBlockSize())
        .withPageSize(config.getParquetPageSize())
        .withDictionaryPageSize(config.getParquetPageSize())
        .withDictionaryEncoding(config.parquetDictionaryEnabled())
        // A long row must not wait for a hundred more before its size is noticed.
        .withMinRowCountForPageSizeCheck(10)
        .withSizeStatisticsEnabled(false)
        .withDictionaryEncoding(HoodieRecord.COMMIT_SEQNO_METADATA_FIELD, false)
        .withDictionaryEncoding(HoodieRecord.RECORD_KEY_METADATA_FIELD, false)
        .withStatisticsEnabled(HoodieRecord.COMMIT_SEQNO_METADATA_FIELD, false)
        .withStatisticsEnabled(HoodieRecord.FILENAME_METADATA_FIELD, false)
        .build();
  }

  /** {@code key} must not change afterwards. */
  public void addKey(byte[] key) {
    keys.add(key);
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    super.prepareForWrite(consumer);
    out = consumer;
  }

  @Override
  public void write(Object row) {
    if (row instanceof FlatRow flat) {
      out.startMessage();
      flat.writeTo(out);
      out.endMessage();
    } else {
      super.write(row);
    }
  }

  @Override
  public FinalizedWriteContext finalizeWrite() {
    keys.entries().forEach(this::addFooterMetadata);
    return super.finalizeWrite();
  }
}
