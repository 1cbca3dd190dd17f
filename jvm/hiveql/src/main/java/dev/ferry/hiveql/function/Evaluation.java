package dev.ferry.hiveql.function;

import dev.ferry.hive.PlanCopy;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** Hive's evaluators for some expressions, with functions of their own, for one thread. */
public final class Evaluation implements Closeable {
  private final Row row;
  private final List<GenericUDF> functions;
  private final ExprNodeEvaluator<?>[] evaluators;
  private final ObjectInspector[] inspectors;
  private Generator.Run taker;

  /** The expressions' inputs are a call's arguments from {@code first} on. */
  public Evaluation(Expressions planned, int first) throws HiveException {
    row = new Row(planned.inputs(), first, planned.inputsAtRisk());
    Expressions own;
    // Copying reads the planned functions, which need not be safe for threads.
    synchronized (planned) {
      own = new Expressions(planned.values().stream().map(ExprNodeDesc::clone).toList());
      functions = own.functions();
      List<GenericUDF> originals = planned.functions();
      for (int i = 0; i < functions.size(); i++) {
        GenericUDF function = functions.get(i);
        if (!(function instanceof GenericUDFBridge) && !Expressions.isHives(function.getClass())) {
          PlanCopy.fill(function, originals.get(i));
        }
      }
    }
    evaluators = new ExprNodeEvaluator<?>[own.values().size()];
    inspectors = new ObjectInspector[evaluators.length];
    for (int i = 0; i < evaluators.length; i++) {
      evaluators[i] = ExprNodeEvaluatorFactory.get(own.values().get(i));
      inspectors[i] = evaluators[i].initialize(row);
    }
  }

  public int count() {
    return evaluators.length;
  }

  public ObjectInspector inspector(int index) {
    return inspectors[index];
  }

  /** Takes the next row's arguments: carriers, or DeferredObjects that give them. */
  public void load(Object[] arguments) {
    row.load(arguments);
  }

  public Object get(int index) throws HiveException {
    return evaluators[index].evaluate(row);
  }

  /** For a table function that takes these values. */
  void alsoClose(Generator.Run run) {
    taker = run;
  }

  @Override
  public void close() throws IOException {
    try {
      if (taker != null) {
        taker.close();
      }
    } catch (HiveException e) {
      throw new IOException(e);
    }
    for (GenericUDF function : functions) {
      function.close();
    }
  }
}
