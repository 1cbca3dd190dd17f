package dev.ferry.testing;

import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Hive functions with one fault each, for {@code ferry check} to find. */
@SuppressWarnings("deprecation") // Evaluators still take AggregationBuffer.
public final class BrokenHive {
  private BrokenHive() {}

  /** Tells whether the key differs from that of the row before, which is the same object. */
  @UDFType(stateful = true)
  public static class KeyChanged extends UDF {
    private Text last;

    public boolean evaluate(Text key) {
      boolean changed = last == null || !last.equals(key);
      last = key;
      return changed;
    }
  }

  /** Reads a Text's whole buffer, which holds bytes of earlier rows past its length. */
  public static class SpareBytes extends UDF {
    public int evaluate(Text text) {
      int sum = 0;
      for (byte each : text == null ? new byte[0] : text.getBytes()) {
        sum += each;
      }
      return sum;
    }
  }

  /** Declares BIGINT, and returns an INT. */
  public static class WrongWritable extends GenericUDF {
    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
      if (arguments.length != 1 || !arguments[0].getTypeName().equals("string")) {
        throw new UDFArgumentException("it takes a string");
      }
      return PrimitiveObjectInspectorFactory.writableLongObjectInspector;
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      return arguments[0].get() instanceof Text text ? new IntWritable(text.getLength()) : null;
    }

    @Override
    public String getDisplayString(String[] children) {
      return "length";
    }
  }

  static class Held extends GenericUDAFEvaluator.AbstractAggregationBuffer {
    Text text;
    long count;
  }

  /** A sound count of strings. */
  static class Counting extends GenericUDAFEvaluator {
    @Override
    public ObjectInspector init(Mode mode, ObjectInspector[] arguments) throws HiveException {
      super.init(mode, arguments);
      return PrimitiveObjectInspectorFactory.writableLongObjectInspector;
    }

    @Override
    public AggregationBuffer getNewAggregationBuffer() {
      return new Held();
    }

    @Override
    public void reset(AggregationBuffer buffer) {
      ((Held) buffer).text = null;
      ((Held) buffer).count = 0;
    }

    @Override
    public void iterate(AggregationBuffer buffer, Object[] row) {
      ((Held) buffer).count += row[0] == null ? 0 : 1;
    }

    @Override
    public Object terminatePartial(AggregationBuffer buffer) {
      return terminate(buffer);
    }

    @Override
    public void merge(AggregationBuffer buffer, Object partial) {
      ((Held) buffer).count += ((LongWritable) partial).get();
    }

    @Override
    public Object terminate(AggregationBuffer buffer) {
      return new LongWritable(((Held) buffer).count);
    }
  }

  abstract static class OfStrings extends AbstractGenericUDAFResolver {
    abstract GenericUDAFEvaluator evaluator();

    @Override
    public GenericUDAFEvaluator getEvaluator(TypeInfo[] types) throws SemanticException {
      if (types.length != 1 || !types[0].getTypeName().equals("string")) {
        throw new UDFArgumentException("it takes a string");
      }
      return evaluator();
    }
  }

  /** Counts a partial result as one row. */
  public static class MergeCountsOne extends OfStrings {
    @Override
    GenericUDAFEvaluator evaluator() {
      return new Counting() {
        @Override
        public void merge(AggregationBuffer buffer, Object partial) {
          iterate(buffer, new Object[] {partial});
        }
      };
    }
  }

  public static class ResetForgetsCount extends OfStrings {
    @Override
    GenericUDAFEvaluator evaluator() {
      return new Counting() {
        @Override
        public void reset(AggregationBuffer buffer) {
          ((Held) buffer).text = null;
        }
      };
    }
  }

  /** The greatest string, which it keeps without a copy. */
  public static class KeptText extends OfStrings {
    @Override
    GenericUDAFEvaluator evaluator() {
      return new Counting() {
        @Override
        public ObjectInspector init(Mode mode, ObjectInspector[] arguments) throws HiveException {
          super.init(mode, arguments);
          return PrimitiveObjectInspectorFactory.writableStringObjectInspector;
        }

        @Override
        public void iterate(AggregationBuffer buffer, Object[] row) {
          merge(buffer, row[0]);
        }

        @Override
        public void merge(AggregationBuffer buffer, Object partial) {
          Held held = (Held) buffer;
          if (partial instanceof Text text
              && (held.text == null || text.compareTo(held.text) > 0)) {
            held.text = text;
          }
        }

        @Override
        public Object terminate(AggregationBuffer buffer) {
          return ((Held) buffer).text;
        }
      };
    }
  }
}
