package dev.ferry.hiveql.query;

import dev.ferry.hiveql.function.Engine;
import dev.ferry.hiveql.function.Expressions;
import dev.ferry.hiveql.function.Scalar;
import dev.ferry.hiveql.function.Shelf;
import dev.ferry.hiveql.query.Selection.Output;
import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.value.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** A translated query. Its SQL can run until it, or a plan made from it, is closed. */
public final class Plan implements AutoCloseable {
  private final Engine engine;
  private final Context context;
  private final Selection selection;

  Plan(Engine engine, Context context, Selection selection) {
    this.engine = engine;
    this.context = context;
    this.selection = selection;
  }

  public List<Column> columns() {
    return selection.outputs().stream()
        .map(output -> new Column(output.name(), output.value().getTypeInfo()))
        .toList();
  }

  /** The names that hive.cli.print.header prints. */
  public List<String> header() {
    boolean unique = context.isOn("hive.resultset.use.unique.column.names", true);
    return selection.outputs().stream()
        .map(
            output ->
                // Hive 4 alone hides the name that its parser gives to a union.
                unique && output.table() != null && !output.table().matches("__u\\d+")
                    ? output.table() + "." + output.name()
                    : output.name())
        .toList();
  }

  /** Holds objects for as long as the plan's own. */
  public Shelf shelf() {
    return context.values().shelf();
  }

  /** With each column converted as an INSERT does. */
  public Plan castTo(List<TypeInfo> types) {
    return arranged(IntStream.range(0, types.size()).boxed().toList(), types);
  }

  /** Column i is the one at {@code positions[i]} as {@code types[i]}, or NULL for a negative. */
  public Plan arranged(List<Integer> positions, List<TypeInfo> types) {
    List<Output> outputs = new ArrayList<>();
    for (int position : positions) {
      TypeInfo type = types.get(outputs.size());
      Output output =
          position < 0
              ? new Output(
                  null,
                  "_c" + outputs.size(),
                  new ExprNodeConstantDesc(TypeInfoFactory.voidTypeInfo, null))
              : selection.outputs().get(position);
      try {
        ExprNodeDesc value = Typing.cast(output.value(), type);
        outputs.add(output.of(value));
      } catch (Refusal e) {
        throw new Refusal(
            0,
            "Cannot convert column %d from %s to %s"
                .formatted(position, output.value().getTypeInfo(), type),
            e);
      }
    }
    return new Plan(engine, context, new Selection(selection.input(), outputs));
  }

  /** A SELECT of the columns' carriers as c0, c1 and so on. Ask for it just before it runs. */
  public String sql() {
    List<String> names = IntStream.range(0, columns().size()).mapToObj(i -> "c" + i).toList();
    return ready(selection.sql(context.values(), names));
  }

  /** A SELECT of one VARCHAR, each row as Hive's command prints it. */
  public String lines() {
    List<ExprNodeDesc> printed =
        selection.values().stream().map(context.values()::printed).toList();
    Scalar line = Scalar.line(new Expressions(printed), "NULL");
    Relation input = selection.input();
    // Volatile, or DuckDB would compute a row of constants even where there is none.
    context.values().runsOnEachRow(line.expressions(), input);
    return ready("SELECT " + context.values().call(line, true) + " FROM " + input.from());
  }

  private String ready(String sql) {
    if (context.values().needsOneThread()) {
      engine.useOneThread(true);
    }
    return sql;
  }

  @Override
  public void close() {
    shelf().close();
    if (context.values().needsOneThread()) {
      engine.useOneThread(false);
    }
  }
}
