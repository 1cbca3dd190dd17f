package dev.ferry.bench;

import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFAbs;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFCoalesce;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Hive's own classes in a Java loop over Writables that are ready. */
public abstract class HiveAlone extends Technique implements GenericUDF.DeferredObject {
  final GenericUDF.DeferredObject[] arguments = {this};
  Object[] values;
  private Object current;

  @Override
  public void prepare(int version) {}

  @Override
  public Object get() {
    return current;
  }

  final GenericUDF.DeferredObject[] argumentsOf(int row) {
    current = values[row];
    return arguments;
  }

  public static final class Abs extends HiveAlone {
    private final GenericUDFAbs abs = new GenericUDFAbs();

    @Override
    public void reset() throws HiveException {
      abs.initialize(
          new ObjectInspector[] {PrimitiveObjectInspectorFactory.writableLongObjectInspector});
      values = new Object[rows];
      for (int row = 0; row < rows; row++) {
        values[row] = new LongWritable(longAt(in, row));
      }
    }

    @Override
    public void run(int first, int end) throws HiveException {
      for (int row = first; row < end; row++) {
        putLong(row, ((LongWritable) abs.evaluate(argumentsOf(row))).get());
      }
    }
  }

  public static final class Coalesce extends HiveAlone {
    private final GenericUDFCoalesce coalesce = new GenericUDFCoalesce();
    public long consumed;

    @Override
    public void reset() throws HiveException {
      coalesce.initialize(
          new ObjectInspector[] {PrimitiveObjectInspectorFactory.writableStringObjectInspector});
      values = new Object[rows];
      for (int row = 0; row < rows; row++) {
        values[row] = new Text(textAt(row));
      }
    }

    @Override
    public void run(int first, int end) throws HiveException {
      for (int row = first; row < end; row++) {
        consumed += ((Text) coalesce.evaluate(argumentsOf(row))).getLength();
      }
    }

    @Override
    public void publish() throws HiveException {
      for (int row = 0; row < rows; row++) {
        putText(row, coalesce.evaluate(argumentsOf(row)).toString());
      }
    }
  }
}
