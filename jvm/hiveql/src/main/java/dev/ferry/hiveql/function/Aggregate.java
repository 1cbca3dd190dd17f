package dev.ferry.hiveql.function;

import dev.ferry.hive.StandIn;
import dev.ferry.hiveql.value.Carriers;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** One use of an aggregate in a query. Its arguments are evaluated as it takes each row. */
@SuppressWarnings("deprecation") // Older resolvers are still in use.
public final class Aggregate implements StandIn.Original {
  private final FunctionInfo function;
  private final Expressions arguments;
  private final StandIn.Manner manner;
  private final TypeInfo result;
  private final boolean isWatched;

  /** If it {@code isWatched}, {@link Crowding} may stop it. */
  public Aggregate(
      FunctionInfo function, Expressions arguments, StandIn.Manner manner, boolean isWatched)
      throws HiveException {
    this.function = function;
    this.arguments = arguments;
    this.manner = manner;
    this.isWatched = isWatched;
    result = TypeInfoUtils.getTypeInfoFromObjectInspector(plan());
  }

  private ObjectInspector plan() throws HiveException {
    GenericUDAFEvaluator evaluator = resolve();
    if (manner.inStages() && !manner.windowed()) {
      try {
        ObjectInspector partial = evaluator.init(Mode.PARTIAL1, inspectors());
        return evaluator.init(Mode.FINAL, new ObjectInspector[] {partial});
      } catch (HiveException | RuntimeException e) {
        // It may run in one stage only. If not, this fails again.
        evaluator = resolve();
      }
    }
    return evaluator.init(Mode.COMPLETE, inspectors());
  }

  private GenericUDAFEvaluator resolve() throws SemanticException {
    GenericUDAFResolver resolver = function.getGenericUDAFResolver();
    GenericUDAFParameterInfo info =
        new SimpleGenericUDAFParameterInfo(
            inspectors(), manner.windowed(), manner.distinct(), manner.allColumns());
    return resolver instanceof GenericUDAFResolver2 newer
        ? newer.getEvaluator(info)
        : resolver.getEvaluator(info.getParameters());
  }

  public Expressions arguments() {
    return arguments;
  }

  public TypeInfo result() {
    return result;
  }

  @Override
  public Class<?> type() {
    return function.getFunctionClass();
  }

  @Override
  public StandIn.Manner manner() {
    return manner;
  }

  @Override
  public ObjectInspector[] inspectors() {
    return arguments.values().stream().map(Aggregate::standard).toArray(ObjectInspector[]::new);
  }

  private static ObjectInspector standard(ExprNodeDesc argument) {
    ObjectInspector column = Carriers.writable(argument.getTypeInfo());
    return argument.getWritableObjectInspector() instanceof ConstantObjectInspector constant
            && !Carriers.kindOf(argument.getTypeInfo()).equals("VOID")
            && !Expressions.of(argument).isVolatile()
        ? ObjectInspectorUtils.getConstantObjectInspector(
            column, constant.getWritableConstantValue())
        : column;
  }

  @Override
  public StandIn.Reader newReader() throws HiveException {
    Evaluation evaluation = new Evaluation(arguments, 1);
    Object[] row = new Object[evaluation.count()];
    Converter[] converters = new Converter[row.length];
    for (int i = 0; i < row.length; i++) {
      converters[i] =
          ObjectInspectorConverters.getConverter(
              evaluation.inspector(i), Carriers.writable(arguments.values().get(i).getTypeInfo()));
    }
    Crowding crowding = isWatched ? new Crowding() : null;
    return new StandIn.Reader() {
      @Override
      public Object[] read(Object[] crossed) throws HiveException {
        if (crowding != null) {
          crowding.countRow();
        }
        evaluation.load(crossed);
        for (int i = 0; i < row.length; i++) {
          row[i] = converters[i].convert(evaluation.get(i));
        }
        return row;
      }

      @Override
      public void close() throws IOException {
        evaluation.close();
      }
    };
  }

  @Override
  public ObjectInspector carrier() {
    return Carriers.inspector(result);
  }

  @Override
  public UnaryOperator<Object> packer(ObjectInspector inspector) {
    return Carriers.packer(inspector, result, false);
  }
}
