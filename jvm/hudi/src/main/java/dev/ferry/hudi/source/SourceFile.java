package dev.ferry.hudi.source;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hudi.avro.AvroSchemaUtils;
import org.apache.hudi.common.util.PartitionPathEncodeUtils;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.HoodieIOException;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/**
 * The rows of a Parquet file that a table has adopted, in the table's own types. Hudi's reader for
 * Avro fails on the INT96 timestamps of Hive and Spark, and mistypes the values of partitions.
 */
public final class SourceFile implements ClosableIterator<IndexedRecord> {
  private final ParquetFileReader file;
  private final Records records;
  private final MessageColumnIO columns;

  /** By position, for the fields that the file lacks and one of its folders names. */
  private final Map<Integer, Object> fromPath = new HashMap<>();

  private RecordReader<IndexedRecord> group;
  private long leftInGroup;

  /** {@code path} is beneath {@code root}. A field that is nowhere to be found is NULL. */
  public SourceFile(Path root, Path path, Schema wanted) throws IOException {
    file =
        ParquetFileReader.open(
            new LocalInputFile(path),
            ParquetReadOptions.builder(new PlainParquetConfiguration()).build());
    try {
      MessageType stored = file.getFileMetaData().getSchema();
      List<Type> used =
          stored.getFields().stream()
              .filter(each -> Records.fieldNamed(wanted, each.getName()) != null)
              .toList();
      MessageType projection = new MessageType(stored.getName(), used);
      file.setRequestedSchema(projection);
      records = new Records(projection, wanted);
      columns =
          new ColumnIOFactory(file.getFileMetaData().getCreatedBy())
              .getColumnIO(projection, stored);
      for (Path folder : root.relativize(path.getParent())) {
        readFolderName(folder.toString().split("=", 2), wanted);
      }
      used.forEach(each -> fromPath.remove(Records.fieldNamed(wanted, each.getName()).pos()));
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private void readFolderName(String[] parts, Schema wanted) {
    Schema.Field field = Records.fieldNamed(wanted, unescaped(parts[0]));
    if (parts.length == 2
        && field != null
        && !parts[1].equals(PartitionPathEncodeUtils.DEFAULT_PARTITION_PATH)) {
      fromPath.put(field.pos(), typed(unescaped(parts[1]), field));
    }
  }

  /** Arrow and DuckDB escape each byte of UTF-8, which Hudi would take for a character. */
  private static String unescaped(String name) {
    String bytes = new String(name.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    return new String(
        PartitionPathEncodeUtils.unescapePathName(bytes).getBytes(StandardCharsets.ISO_8859_1),
        StandardCharsets.UTF_8);
  }

  private static Object typed(String text, Schema.Field field) {
    Schema type = AvroSchemaUtils.getNonNullTypeFromUnion(field.schema());
    String name =
        type.getLogicalType() != null ? type.getLogicalType().getName() : type.getType().getName();
    try {
      return switch (name) {
        case "string" -> new Utf8(text);
        case "int" -> Integer.valueOf(text);
        case "long" -> Long.valueOf(text);
        case "float" -> Float.valueOf(text);
        case "double" -> Double.valueOf(text);
        case "boolean" -> Boolean.valueOf(text);
        case "date" -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
        case "decimal" -> Leaves.decimal(new BigDecimal(text), type);
        default -> throw new HoodieException(unreadable(text, field, name));
      };
    } catch (NumberFormatException | DateTimeException e) {
      throw new HoodieException(unreadable(text, field, name));
    }
  }

  private static String unreadable(String text, Schema.Field field, String type) {
    return "Hudi cannot read the folder name %s=%s as %s".formatted(field.name(), text, type);
  }

  public long rowCount() {
    return file.getRecordCount();
  }

  public boolean hasInt96() {
    return file.getFileMetaData().getSchema().getColumns().stream()
        .anyMatch(
            each -> each.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96);
  }

  /** Whether the file itself has the column. */
  public boolean stores(String column) {
    return file.getFileMetaData().getSchema().getFields().stream()
        .anyMatch(each -> each.getName().equalsIgnoreCase(column));
  }

  @Override
  public boolean hasNext() {
    try {
      while (leftInGroup == 0) {
        PageReadStore pages = file.readNextRowGroup();
        if (pages == null) {
          return false;
        }
        leftInGroup = pages.getRowCount();
        group = columns.getRecordReader(pages, records);
      }
      return true;
    } catch (IOException e) {
      throw new HoodieIOException("cannot read " + file.getFile(), e);
    }
  }

  @Override
  public IndexedRecord next() {
    if (!hasNext()) {
      throw new HoodieException(file.getFile() + " has fewer rows than when it was bootstrapped");
    }
    leftInGroup--;
    IndexedRecord row = group.read();
    fromPath.forEach(row::put);
    return row;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new HoodieIOException("cannot close " + file.getFile(), e);
    }
  }
}
