package dev.ferry.hudi.parquet;

import dev.ferry.hudi.value.Schemas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** A view of a row in Avro's binary encoding, after some leading columns of text. */
public final class EncodedRow implements FlatRow {
  private static final int NEVER_NULL = -1;
  private static final Schema TEXT = Schema.create(Schema.Type.STRING);

  /**
   * {@code nullBranch} is the place of NULL in the column's union, and {@code level} is a value's.
   */
  private record Column(int level, PrimitiveTypeName type, int length, int nullBranch) {}

  private final Binary[] leading;
  private final Column[] columns;
  private BinaryDecoder in;

  private EncodedRow(Binary[] leading, Column[] columns) {
    this.leading = leading;
    this.columns = columns;
  }

  /**
   * Null unless all of {@code file}'s columns are plain. They are {@code leading}, which the caller
   * fills in for each row, and then those of {@code encoded}.
   */
  public static EncodedRow ofFlat(MessageType file, Schema encoded, Binary[] leading) {
    Column[] columns = new Column[file.getFieldCount()];
    for (int i = 0; i < columns.length; i++) {
      Type type = file.getType(i);
      Schema own = i < leading.length ? TEXT : encoded.getFields().get(i - leading.length).schema();
      List<Schema.Type> branches =
          own.isUnion() ? own.getTypes().stream().map(Schema::getType).toList() : List.of();
      int nullBranch = branches.indexOf(Schema.Type.NULL);
      if (!type.isPrimitive()
          || Schemas.required(own).getType() == Schema.Type.ENUM
          || (own.isUnion() && nullBranch == NEVER_NULL)) {
        return null;
      }
      PrimitiveType plain = type.asPrimitiveType();
      columns[i] =
          new Column(
              file.getMaxDefinitionLevel(type.getName()),
              plain.getPrimitiveTypeName(),
              plain.getTypeLength(),
              nullBranch);
    }
    return new EncodedRow(leading, columns);
  }

  public FlatRow at(byte[] array, int start) {
    in = DecoderFactory.get().binaryDecoder(array, start, array.length - start, in);
    return this;
  }

  @Override
  public void writeTo(ColumnWriter[] writers) {
    try {
      for (int i = 0; i < leading.length; i++) {
        if (writers[i] != null) {
          writers[i].write(leading[i], 0, columns[i].level);
        }
      }
      for (int i = leading.length; i < columns.length; i++) {
        Column column = columns[i];
        if (column.nullBranch != NEVER_NULL && in.readIndex() == column.nullBranch) {
          writers[i].writeNull(0, 0);
        } else {
          writeValue(column, writers[i]);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeValue(Column column, ColumnWriter out) throws IOException {
    switch (column.type) {
      case BOOLEAN -> out.write(in.readBoolean(), 0, column.level);
      case INT32 -> out.write(in.readInt(), 0, column.level);
      case INT64 -> out.write(in.readLong(), 0, column.level);
      case FLOAT -> out.write(in.readFloat(), 0, column.level);
      case DOUBLE -> out.write(in.readDouble(), 0, column.level);
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
        byte[] bytes =
            new byte[column.type == PrimitiveTypeName.BINARY ? in.readInt() : column.length];
        in.readFixed(bytes);
        out.write(Binary.fromConstantByteArray(bytes), 0, column.level);
      }
    }
  }
}
