package dev.ferry.hiveql.function;

import dev.ferry.hiveql.value.Carriers;
import java.io.IOException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** hive_value(SPEC, column...), where SPEC names a {@link Scalar}. */
public class ValueCall extends GenericUDF {
  private transient Scalar scalar;
  private transient Evaluation evaluation;
  private transient Scalar.Step step;

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) {
    scalar = Shelf.get(arguments[0], Scalar.class);
    return Carriers.inspector(scalar.type());
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    // The object that only answers for the type never gets here, and so starts no function.
    if (step == null) {
      evaluation = new Evaluation(scalar.expressions(), 1);
      step = scalar.starter().start(evaluation);
    }
    evaluation.load(arguments);
    try {
      return step.next();
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (evaluation != null) {
      evaluation.close();
    }
  }

  @Override
  public String getDisplayString(String[] children) {
    return getStandardDisplayString(Calls.VALUE, children);
  }
}
