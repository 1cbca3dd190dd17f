package dev.ferry.hudi.function;

import dev.ferry.api.Call;
import dev.ferry.api.SqlType;
import dev.ferry.api.TextView;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.write.Batch;
import dev.ferry.hudi.write.Target;
import java.io.IOException;
import java.util.List;

/**
 * Writes all of its rows as one commit, for ferry_rows. The members of SPEC:
 *
 * <ul>
 *   <li>table, settings and columns, which has the names of the other arguments;
 *   <li>optionally batch_id, threads, and input, which is what messages call the rows;
 *   <li>inferred, the columns whose types were inferred from JSON;
 *   <li>combined_with, the last commit, if the rows are aggregates that include its stored ones.
 * </ul>
 */
public final class Write implements AutoCloseable {
  private static final PerCall<Target> TARGETS = new PerCall<>();

  private String doing;
  private Batch batch;

  public void setUp(Call call) {
    Spec spec = new Spec(call.constant(0, String.class));
    doing = "cannot write " + spec.table();
    List<SqlType> types = call.argumentTypes().subList(1, call.argumentTypes().size());
    if (spec.list("columns").size() != types.size()) {
      throw Faults.usage("SPEC must name each of the " + types.size() + " columns");
    }
    try {
      Target target = TARGETS.get(call, () -> Target.of(spec));
      batch = new Batch(spec, target, SqlType.struct(spec.list("columns"), types));
    } catch (Exception e) {
      throw Faults.explain(doing, e);
    }
  }

  public Iterable<Batch.Outcome> evaluate(TextView spec, Object... row) {
    try {
      batch.add(row);
      return null;
    } catch (Exception e) {
      throw Faults.explain(doing, e);
    }
  }

  public Iterable<Batch.Outcome> finish() {
    try {
      return List.of(batch.commit());
    } catch (Exception e) {
      throw Faults.explain(doing, e);
    }
  }

  @Override
  public void close() throws IOException {
    if (batch != null) {
      batch.close();
    }
  }
}
