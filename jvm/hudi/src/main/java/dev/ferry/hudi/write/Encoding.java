package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Bytes;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Avro's writer, less its searches for a value's conversion and its branch of a union. */
final class Encoding extends GenericDatumWriter<IndexedRecord> {
  private final BinaryEncoder encoder;

  Encoding(Schema schema, Bytes out) {
    super(schema);
    encoder = EncoderFactory.get().binaryEncoder(out, null);
  }

  void append(IndexedRecord row) throws IOException {
    write(row, encoder);
    encoder.flush();
  }

  @Override
  protected void write(Schema type, Object value, Encoder out) throws IOException {
    Schema own = type;
    if (type.isUnion() && type.getTypes().size() == 2) {
      int branch =
          (type.getTypes().get(0).getType() == Schema.Type.NULL) == (value == null) ? 0 : 1;
      out.writeIndex(branch);
      own = type.getTypes().get(branch);
    }
    writeWithoutConversion(own, value, out);
  }
}
