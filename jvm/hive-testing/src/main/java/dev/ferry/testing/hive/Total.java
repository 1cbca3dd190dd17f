package dev.ferry.testing.hive;

import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.LongObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.LongWritable;

/** A sum of BIGINTs that keeps every rule, so that the benchmark can run it in Spark too. */
@SuppressWarnings("deprecation")
public final class Total extends AbstractGenericUDAFResolver {
  @Override
  public GenericUDAFEvaluator getEvaluator(TypeInfo[] types) {
    return new Evaluator();
  }

  private static final class Buffer extends GenericUDAFEvaluator.AbstractAggregationBuffer {
    long sum;
  }

  public static final class Evaluator extends GenericUDAFEvaluator {
    private transient LongObjectInspector input;

    @Override
    public ObjectInspector init(Mode mode, ObjectInspector[] inputs) throws HiveException {
      super.init(mode, inputs);
      input = (LongObjectInspector) inputs[0];
      return PrimitiveObjectInspectorFactory.writableLongObjectInspector;
    }

    @Override
    public AggregationBuffer getNewAggregationBuffer() {
      return new Buffer();
    }

    @Override
    public void reset(AggregationBuffer buffer) {
      ((Buffer) buffer).sum = 0;
    }

    @Override
    public void iterate(AggregationBuffer buffer, Object[] values) {
      merge(buffer, values[0]);
    }

    @Override
    public Object terminatePartial(AggregationBuffer buffer) {
      return terminate(buffer);
    }

    @Override
    public void merge(AggregationBuffer buffer, Object partial) {
      if (partial != null) {
        ((Buffer) buffer).sum += input.get(partial);
      }
    }

    @Override
    public Object terminate(AggregationBuffer buffer) {
      return new LongWritable(((Buffer) buffer).sum);
    }
  }
}
