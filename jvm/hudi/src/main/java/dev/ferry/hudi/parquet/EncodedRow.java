package dev.ferry.hudi.parquet;

import dev.ferry.hudi.value.Schemas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/** A view of a row in Avro's binary encoding, after some leading columns of text. */
public final class EncodedRow implements FlatRow {
  private static final int NEVER_NULL = -1;
  private static final Schema TEXT = Schema.create(Schema.Type.STRING);

  /** {@code nullBranch} is the place of NULL in the column's union. */
  private record Column(String name, PrimitiveTypeName type, int length, int nullBranch) {}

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
              type.getName(), plain.getPrimitiveTypeName(), plain.getTypeLength(), nullBranch);
    }
    return new EncodedRow(leading, columns);
  }

  public FlatRow at(byte[] array, int start) {
    in = DecoderFactory.get().binaryDecoder(array, start, array.length - start, in);
    return this;
  }

  @Override
  public void writeTo(RecordConsumer out) {
    try {
      for (int i = 0; i < columns.length; i++) {
        Column column = columns[i];
        if (column.nullBranch == NEVER_NULL || in.readIndex() != column.nullBranch) {
          out.startField(column.name, i);
          if (i < leading.length) {
            out.addBinary(leading[i]);
          } else {
            writeValue(column, out);
          }
          out.endField(column.name, i);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeValue(Column column, RecordConsumer out) throws IOException {
    switch (column.type) {
      case BOOLEAN -> out.addBoolean(in.readBoolean());
      case INT32 -> out.addInteger(in.readInt());
      case INT64 -> out.addLong(in.readLong());
      case FLOAT -> out.addFloat(in.readFloat());
      case DOUBLE -> out.addDouble(in.readDouble());
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
        byte[] bytes =
            new byte[column.type == PrimitiveTypeName.BINARY ? in.readInt() : column.length];
        in.readFixed(bytes);
        out.addBinary(Binary.fromConstantByteArray(bytes));
      }
    }
  }
}
