package dev.ferry.hiveql.function;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.runtime.code.Reflection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * hive_table(SPEC, passed..., input...), where SPEC names a {@link Lateral}. It gives the passed
 * columns beside each of the function's rows. As in Hive, rows from {@code close} get the last
 * input's.
 */
public final class TableCall extends GenericUDTF {
  /** If {@code outer}, an input for which the function has no row gives one of NULLs. */
  public record Lateral(Generator generator, List<TypeInfo> passed, boolean outer) {}

  private transient Lateral lateral;
  private transient Evaluation evaluation;
  private transient Generator.Run run;
  private transient Object[] joined;
  private transient boolean gaveRow;

  @Override
  public StructObjectInspector initialize(StructObjectInspector arguments) {
    ObjectInspector spec = arguments.getAllStructFieldRefs().get(0).getFieldObjectInspector();
    lateral = Shelf.get(spec, Lateral.class);
    List<TypeInfo> types = new ArrayList<>(lateral.passed());
    types.addAll(lateral.generator().types());
    joined = new Object[types.size()];
    return (StructObjectInspector) Carriers.inspector(Carriers.row(types));
  }

  private void start() throws HiveException {
    if (run == null) {
      evaluation = new Evaluation(lateral.generator().arguments(), 1 + lateral.passed().size());
      run = lateral.generator().start(evaluation, false, this::join);
    }
  }

  private void join(Object[] row) {
    System.arraycopy(row, 0, joined, joined.length - row.length, row.length);
    gaveRow = true;
    try {
      forward(joined);
    } catch (HiveException e) {
      throw Reflection.rethrown(e);
    }
  }

  @Override
  public void process(Object[] arguments) throws HiveException {
    start();
    int passed = lateral.passed().size();
    System.arraycopy(arguments, 1, joined, 0, passed);
    gaveRow = false;
    evaluation.load(arguments);
    run.process();
    if (!gaveRow && lateral.outer()) {
      Arrays.fill(joined, passed, joined.length, null);
      forward(joined);
    }
  }

  @Override
  @SuppressWarnings("try")
  public void close() throws HiveException {
    start();
    try (Evaluation closed = evaluation) {
      run.close();
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }
}
