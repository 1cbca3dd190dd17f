package dev.ferry.hudi.write;

import dev.ferry.hudi.spill.Entry;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Makes records of entries' rows, for one thread. */
final class Decoding {
  private final GenericDatumReader<GenericRecord> reader;
  private BinaryDecoder decoder;

  Decoding(Schema schema) {
    reader = new GenericDatumReader<>(schema, schema, new GenericData().setFastReaderEnabled(true));
  }

  GenericRecord rowOf(Entry entry) throws IOException {
    decoder =
        DecoderFactory.get()
            .binaryDecoder(entry.array, entry.rowStart(), entry.rowLength(), decoder);
    return reader.read(null, decoder);
  }
}
