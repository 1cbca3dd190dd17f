package dev.ferry.hiveql.function;

import dev.ferry.hiveql.value.Carriers;
import dev.ferry.hiveql.value.Lines;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** What one {@link ValueCall} computes: a carrier of {@code type}, from the expressions' values. */
public record Scalar(Expressions expressions, TypeInfo type, Starter starter) {
  /** Begins the work of one thread. */
  public interface Starter {
    Step start(Evaluation evaluation) throws HiveException;
  }

  /** Gives the result for the row that the evaluation has loaded. */
  public interface Step {
    Object next() throws HiveException, IOException;
  }

  public static Scalar value(ExprNodeDesc value) {
    return new Scalar(
        Expressions.of(value),
        value.getTypeInfo(),
        evaluation -> {
          UnaryOperator<Object> packer =
              Carriers.packer(evaluation.inspector(0), value.getTypeInfo(), false);
          return () -> packer.apply(evaluation.get(0));
        });
  }

  /** The values as Hive's command prints them. */
  public static Scalar line(Expressions values, String nullText) {
    return new Scalar(
        values,
        TypeInfoFactory.stringTypeInfo,
        evaluation -> {
          Lines lines = new Lines(nullText);
          return () -> {
            for (int i = 0; i < evaluation.count(); i++) {
              lines.add(evaluation.get(i), evaluation.inspector(i));
            }
            return lines.take();
          };
        });
  }

  /**
   * A list of the rows of a table function that gives none as it closes. One column has no struct.
   */
  public static Scalar rows(Generator generator) {
    List<TypeInfo> types = generator.types();
    boolean isBare = types.size() == 1;
    return new Scalar(
        generator.arguments(),
        TypeInfoFactory.getListTypeInfo(isBare ? types.get(0) : Carriers.row(types)),
        evaluation -> {
          List<Object> rows = new ArrayList<>();
          Generator.Run run =
              generator.start(evaluation, true, row -> rows.add(isBare ? row[0] : row.clone()));
          evaluation.alsoClose(run);
          return () -> {
            rows.clear();
            run.process();
            return rows;
          };
        });
  }
}
