package dev.ferry.hudi.parquet;

import dev.ferry.hudi.table.Table;
import dev.ferry.hudi.value.Schemas;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** A cursor over plain columns of a Parquet file. */
public final class FlatRows implements FlatRow, AutoCloseable {
  private final ParquetFileReader file;
  private final MessageType present;
  private final Schema schema;
  private final Schema[] avroTypes;
  private final String[] names;
  private final PrimitiveTypeName[] types;

  /** The definition level of a value that is not NULL. */
  private final int[] levels;

  /** Null for a column that the file lacks. */
  private final ColumnReader[] readers;

  private long left;

  private FlatRows(ParquetFileReader file, Schema schema, MessageType wanted, MessageType present) {
    this.schema = schema;
    avroTypes =
        schema.getFields().stream()
            .map(each -> Schemas.required(each.schema()))
            .toArray(Schema[]::new);
    this.file = file;
    this.present = present;
    file.setRequestedSchema(present);
    List<Type> fields = wanted.getFields();
    names = fields.stream().map(Type::getName).toArray(String[]::new);
    types =
        fields.stream()
            .map(each -> each.asPrimitiveType().getPrimitiveTypeName())
            .toArray(PrimitiveTypeName[]::new);
    levels = fields.stream().mapToInt(each -> isOptional(each) ? 1 : 0).toArray();
    readers = new ColumnReader[names.length];
  }

  private static boolean isOptional(Type type) {
    return type.isRepetition(Type.Repetition.OPTIONAL);
  }

  /**
   * Null unless the slice is one base file that has each wanted column just so, or can leave it
   * NULL, and none of them is nested.
   */
  public static FlatRows open(FileSlice slice, Schema schema) throws IOException {
    HoodieBaseFile base = slice.hasLogFiles() ? null : slice.getBaseFile().get();
    if (base == null || base.getBootstrapBaseFile().isPresent()) {
      return null;
    }
    MessageType wanted = RowWriting.typeOf(schema);
    if (!wanted.getFields().stream().allMatch(Type::isPrimitive)) {
      return null;
    }
    ParquetFileReader file =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(
                new Path(base.getStoragePath().toUri()), Table.storage().unwrap()));
    MessageType stored = file.getFileMetaData().getSchema();
    List<Type> present = new ArrayList<>();
    for (Type type : wanted.getFields()) {
      boolean isStored = stored.containsField(type.getName());
      if (isStored ? !stored.getType(type.getName()).equals(type) : !isOptional(type)) {
        file.close();
        return null;
      }
      if (isStored) {
        present.add(type);
      }
    }
    if (present.isEmpty()) {
      file.close();
      return null;
    }
    return new FlatRows(file, schema, wanted, new MessageType(stored.getName(), present));
  }

  /** Moves to the next row, if there is one. */
  public boolean next() throws IOException {
    if (--left > 0) {
      for (int i = 0; i < readers.length; i++) {
        if (has(i)) {
          readers[i].skip();
        }
        if (readers[i] != null) {
          readers[i].consume();
        }
      }
    }
    while (left <= 0) {
      PageReadStore group = file.readNextRowGroup();
      if (group == null) {
        return false;
      }
      begin(group);
    }
    return true;
  }

  private void begin(PageReadStore group) {
    left = group.getRowCount();
    ColumnReadStoreImpl store =
        new ColumnReadStoreImpl(
            group,
            new DummyRecordConverter(present).getRootConverter(),
            present,
            file.getFileMetaData().getCreatedBy());
    for (int i = 0; i < names.length; i++) {
      if (present.containsField(names[i])) {
        readers[i] = store.getColumnReader(present.getColumnDescription(new String[] {names[i]}));
      }
    }
  }

  private boolean has(int column) {
    return readers[column] != null && readers[column].getCurrentDefinitionLevel() == levels[column];
  }

  /** For a column of bytes or text that is not NULL. */
  public Binary binary(int column) {
    return readers[column].getBinary();
  }

  /** The row in hand as Avro's values. */
  public IndexedRecord record() {
    GenericData.Record row = new GenericData.Record(schema);
    for (int i = 0; i < readers.length; i++) {
      row.put(i, has(i) ? value(i, avroTypes[i]) : null);
    }
    return row;
  }

  private Object value(int column, Schema type) {
    ColumnReader reader = readers[column];
    return switch (type.getType()) {
      case BOOLEAN -> reader.getBoolean();
      case INT -> reader.getInteger();
      case LONG -> reader.getLong();
      case FLOAT -> reader.getFloat();
      case DOUBLE -> reader.getDouble();
      case BYTES -> ByteBuffer.wrap(reader.getBinary().getBytes());
      case FIXED -> new GenericData.Fixed(type, reader.getBinary().getBytes());
      default -> new Utf8(reader.getBinary().getBytes());
    };
  }

  @Override
  public void writeTo(ColumnWriter[] writers) {
    for (int i = 0; i < readers.length; i++) {
      if (writers[i] != null && has(i)) {
        writeValue(readers[i], types[i], levels[i], writers[i]);
      } else if (writers[i] != null) {
        writers[i].writeNull(0, 0);
      }
    }
  }

  private static void writeValue(
      ColumnReader in, PrimitiveTypeName type, int level, ColumnWriter out) {
    switch (type) {
      case BOOLEAN -> out.write(in.getBoolean(), 0, level);
      case INT32 -> out.write(in.getInteger(), 0, level);
      case INT64 -> out.write(in.getLong(), 0, level);
      case FLOAT -> out.write(in.getFloat(), 0, level);
      case DOUBLE -> out.write(in.getDouble(), 0, level);
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
          // A slice of a page would keep all of the page, for as long as a dictionary or statistic.
          out.write(Binary.fromConstantByteArray(in.getBinary().getBytes()), 0, level);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
