package dev.ferry.hiveql.function;

import dev.ferry.hive.PlanCopy;
import dev.ferry.hive.scan.Bytecode;
import dev.ferry.hive.scan.FieldUse;
import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StandardStructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** One use of a table function in a query. */
public final class Generator {
  private final GenericUDTF planned;
  private final Expressions arguments;
  private final List<Column> columns = new ArrayList<>();

  public Generator(GenericUDTF planned, Expressions arguments) throws UDFArgumentException {
    this.planned = planned;
    this.arguments = arguments;
    StructObjectInspector given =
        rowOf(arguments.values().stream().map(ExprNodeDesc::getWritableObjectInspector).toList());
    for (StructField field : planned.initialize(given).getAllStructFieldRefs()) {
      columns.add(
          new Column(
              field.getFieldName().toLowerCase(Locale.ROOT),
              TypeInfoUtils.getTypeInfoFromObjectInspector(field.getFieldObjectInspector())));
    }
  }

  // The factory would keep every constant for good, in its cache.
  private static StructObjectInspector rowOf(List<ObjectInspector> inspectors) {
    return new StandardStructObjectInspector(
        IntStream.range(0, inspectors.size()).mapToObj(i -> "_col" + i).toList(), inspectors) {};
  }

  public Class<?> type() {
    return planned.getClass();
  }

  /** Whether its code shows that it keeps nothing from row to row, and gives none as it closes. */
  public boolean takesRowsApart() {
    FieldUse use = new FieldUse(type(), "process");
    return Bytecode.isStub(type(), "close")
        && use.carried().isEmpty()
        && use.unsafeStatics().isEmpty();
  }

  public Expressions arguments() {
    return arguments;
  }

  /** Under the names that the function gives them. */
  public List<Column> columns() {
    return columns;
  }

  public List<TypeInfo> types() {
    return columns.stream().map(Column::type).toList();
  }

  /** The sink is given each row's carriers, in one array that is used again. */
  Run start(Evaluation evaluation, boolean copies, Consumer<Object[]> sink) throws HiveException {
    GenericUDTF function = FunctionRegistry.cloneGenericUDTF(planned);
    if (!Expressions.isHives(type())) {
      PlanCopy.fill(function, planned);
      MapredContext context = MapredContext.get();
      if (context != null) {
        function.configure(context);
      }
    }
    Run run = new Run(function, evaluation, sink);
    function.setCollector(run::forward);
    run.output =
        function.initialize(
            rowOf(IntStream.range(0, evaluation.count()).mapToObj(evaluation::inspector).toList()));
    run.fields = run.output.getAllStructFieldRefs();
    for (int i = 0; i < columns.size(); i++) {
      ObjectInspector source = run.fields.get(i).getFieldObjectInspector();
      run.packers.add(Carriers.packer(source, columns.get(i).type(), copies));
    }
    return run;
  }

  /** One instance of the function. */
  final class Run {
    private final GenericUDTF function;
    private final Evaluation evaluation;
    private final Consumer<Object[]> sink;
    private final Object[] given;
    private final Object[] row = new Object[columns.size()];
    private final List<UnaryOperator<Object>> packers = new ArrayList<>();
    private StructObjectInspector output;
    private List<? extends StructField> fields;

    private Run(GenericUDTF function, Evaluation evaluation, Consumer<Object[]> sink) {
      this.function = function;
      this.evaluation = evaluation;
      this.sink = sink;
      given = new Object[evaluation.count()];
    }

    private void forward(Object forwarded) {
      for (int i = 0; i < row.length; i++) {
        row[i] = packers.get(i).apply(output.getStructFieldData(forwarded, fields.get(i)));
      }
      sink.accept(row);
    }

    /** Gives the function the row that the evaluation has loaded. */
    void process() throws HiveException {
      for (int i = 0; i < given.length; i++) {
        given[i] = evaluation.get(i);
      }
      function.process(given);
    }

    void close() throws HiveException {
      function.close();
    }
  }
}
