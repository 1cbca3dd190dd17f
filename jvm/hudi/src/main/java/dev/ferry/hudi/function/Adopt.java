package dev.ferry.hudi.function;

import dev.ferry.api.Call;
import dev.ferry.api.SqlType;
import dev.ferry.api.TextView;
import dev.ferry.hudi.bootstrap.Adoption;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Spec;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * A METADATA_ONLY bootstrap, for ferry_rows with a query that has the table's types and no rows. It
 * gives the number of rows in the files. SPEC is as for {@link Write}, with the members source,
 * which is a folder, files and partition_columns.
 */
public final class Adopt {
  private Spec spec;
  private SqlType types;

  public void setUp(Call call) {
    spec = new Spec(call.constant(0, String.class));
    List<SqlType> given = call.argumentTypes();
    types = SqlType.struct(spec.list("columns"), given.subList(1, given.size()));
  }

  @SuppressWarnings("DoNotCallSuggester") // Only ferry calls it.
  public Iterable<Long> evaluate(TextView spec, Object... row) {
    throw Faults.usage("the query must give no rows");
  }

  public Iterable<Long> finish() {
    try {
      return List.of(new Adoption(spec, types).run());
    } catch (IOException | InterruptedException | ExecutionException | RuntimeException e) {
      throw Faults.explain("cannot bootstrap from " + spec.text("source"), e);
    }
  }
}
