package dev.ferry.hudi.parquet;

import dev.ferry.hudi.table.Table;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;

/** A base file of flat rows that is being written. A column with one value costs a row nothing. */
public final class FlatFile implements AutoCloseable {
  private static final int ROWS_A_CHECK = 32;

  private final RowWriting support;
  private final MessageType type;
  private final Map<String, Binary> constants;
  private final ParquetProperties encoding;
  private final CodecFactory codecs;
  private final ParquetFileWriter file;
  private final ColumnWriter[] writers;
  private final long groupBytes;

  /** These three are of the row group in hand. */
  private ColumnChunkPageWriteStore pages;

  private ColumnWriteStore store;
  private long rows;

  /** {@code constants} has, by name, the columns of text that have one value. */
  public FlatFile(Path path, RowWriting support, Map<String, Binary> constants) throws IOException {
    this.support = support;
    this.constants = constants;
    type = support.type();
    encoding = support.encoding();
    groupBytes = support.groupBytes();
    writers = new ColumnWriter[type.getFieldCount()];
    Configuration hadoop = Table.storage().unwrap();
    codecs = new CodecFactory(hadoop, encoding.getPageSizeThreshold());
    file =
        new ParquetFileWriter(
            HadoopOutputFile.fromPath(path, hadoop),
            type,
            ParquetFileWriter.Mode.CREATE,
            groupBytes,
            0,
            null,
            encoding);
    file.start();
  }

  public void write(FlatRow row) throws IOException {
    if (rows == 0) {
      beginGroup();
    }
    row.writeTo(writers);
    store.endRecord();
    if (++rows % ROWS_A_CHECK == 0 && store.getBufferedSize() >= groupBytes) {
      endGroup();
    }
  }

  private void beginGroup() {
    BytesInputCompressor compressor = codecs.getCompressor(support.codec());
    pages =
        new ColumnChunkPageWriteStore(
            compressor,
            type,
            encoding.getAllocator(),
            encoding.getColumnIndexTruncateLength(),
            encoding.getPageWriteChecksumEnabled());
    MessageType varying =
        new MessageType(
            type.getName(),
            type.getFields().stream()
                .filter(each -> !constants.containsKey(each.getName()))
                .toList());
    store = encoding.newColumnWriteStore(varying, pages);
    List<ColumnDescriptor> columns = type.getColumns();
    for (int i = 0; i < writers.length; i++) {
      writers[i] = store.getColumnWriter(columns.get(i));
    }
  }

  private void endGroup() throws IOException {
    store.flush();
    for (Map.Entry<String, Binary> each : constants.entrySet()) {
      writeConstant(type.getColumnDescription(new String[] {each.getKey()}), each.getValue());
    }
    file.startBlock(rows);
    pages.flushToFileWriter(file);
    file.endBlock();
    store.close();
    pages.close();
    rows = 0;
  }

  /** Parquet's writers encode one whole page, which is then written again and again. */
  private void writeConstant(ColumnDescriptor column, Binary value) throws IOException {
    PageWriter out = pages.getPageWriter(column);
    Statistics<?> range = Statistics.createStats(column.getPrimitiveType());
    range.updateStats(value);
    ValuesWriter repeats = encoding.newRepetitionLevelWriter(column);
    ValuesWriter levels = encoding.newDefinitionLevelWriter(column);
    ValuesWriter values = encoding.newValuesWriter(column);
    for (long left = rows; left > 0; ) {
      int count = (int) Math.min(left, encoding.getPageRowCountLimit());
      for (int i = 0; i < count; i++) {
        levels.writeInteger(column.getMaxDefinitionLevel());
        values.writeBytes(value);
      }
      BytesInput page = BytesInput.concat(levels.getBytes(), values.getBytes());
      Encoding used = values.getEncoding();
      for (; left >= count; left -= count) {
        out.writePage(page, count, count, range, repeats.getEncoding(), levels.getEncoding(), used);
      }
      levels.reset();
      values.reset();
    }
    DictionaryPage dictionary = values.toDictPageAndClose();
    if (dictionary != null) {
      out.writeDictionaryPage(dictionary);
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      if (rows > 0) {
        endGroup();
      }
      Map<String, String> footer =
          new HashMap<>(support.init(Table.storage().unwrap()).getExtraMetaData());
      footer.put(ParquetWriter.OBJECT_MODEL_NAME_PROP, support.getName());
      footer.putAll(support.finalizeWrite().getExtraMetaData());
      file.end(footer);
    } finally {
      codecs.release();
    }
  }
}
