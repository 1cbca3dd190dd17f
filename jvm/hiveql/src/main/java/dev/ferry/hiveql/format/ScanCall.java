package dev.ferry.hiveql.format;

import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.value.Carriers;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.IntWritable;

/** hive_scan(SPEC, wanted, split) for ferry_scan, where SPEC names a {@link Scan}. */
public final class ScanCall extends GenericUDTF {
  /** One chunk of DuckDB's, so that what is buffered stays in the cache. */
  private static final int ROWS_A_CALL = 2048;

  private static final long BYTES_A_CALL = 1 << 20;

  private transient Scan scan;
  private transient int[] wanted;
  private transient PieceReader reader;
  private transient int split;

  @Override
  public StructObjectInspector initialize(StructObjectInspector arguments) {
    List<ObjectInspector> given =
        arguments.getAllStructFieldRefs().stream()
            .map(StructField::getFieldObjectInspector)
            .toList();
    scan = Shelf.get(given.get(0), Scan.class);
    List<?> numbers = (List<?>) ((ConstantObjectInspector) given.get(1)).getWritableConstantValue();
    wanted =
        numbers == null
            ? IntStream.range(0, scan.types().size()).toArray()
            : numbers.stream().mapToInt(number -> ((IntWritable) number).get()).toArray();
    split = -1;
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        IntStream.of(wanted).mapToObj(column -> "c" + column).toList(),
        IntStream.of(wanted).mapToObj(i -> Carriers.inspector(scan.types().get(i))).toList());
  }

  @Override
  public void process(Object[] arguments) throws HiveException {
    int asked = ((IntWritable) arguments[2]).get();
    try {
      if (reader == null) {
        reader = new PieceReader(scan, wanted);
      }
      if (asked != split) {
        split = asked;
        reader.open(scan.pieces().get(asked));
      }
      long enough = reader.bytesRead() + BYTES_A_CALL;
      for (int i = 0; i < ROWS_A_CALL && reader.bytesRead() < enough; i++) {
        Object[] row = reader.next();
        if (row == null) {
          break;
        }
        forward(row);
      }
    } catch (IOException | SerDeException | RuntimeException e) {
      throw Failures.of("cannot read " + scan.pieces().get(asked).file(), e);
    }
  }

  @Override
  public void close() throws HiveException {
    try {
      if (reader != null) {
        reader.close();
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }
}
