package dev.ferry.hudi.function;

import dev.ferry.api.SqlType;
import dev.ferry.hudi.catalog.TypeNames;
import dev.ferry.hudi.read.Snapshot;
import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Table;
import dev.ferry.hudi.value.Schemas;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.avro.Schema;

/** A table's columns with Hudi's own, for {@code ferry hive}. SPEC is as for {@link Read}. */
public final class HiveColumns {
  /**
   * One column.
   *
   * @param type Hive's
   * @param level its place among the partition's columns, or -1
   * @param zoned whether its timestamps are instants, and not readings of a clock
   */
  public record Column(String name, String type, int level, boolean zoned) {}

  private static boolean hasClockReadings(SqlType type) {
    return type.id() == SqlType.Id.TIMESTAMP
        || type.children().stream().anyMatch(HiveColumns::hasClockReadings);
  }

  public Iterator<Column> evaluate(String text, int unused) {
    Spec spec = new Spec(text);
    try {
      List<String> levels = Table.open(spec.table()).partitionColumns();
      List<Column> columns = new ArrayList<>();
      for (Schema.Field field : Snapshot.of(spec).schema().getFields()) {
        SqlType type = Schemas.toSql(field.schema(), field.name());
        boolean zoned = !hasClockReadings(type);
        columns.add(
            new Column(
                field.name(), TypeNames.inHive(type, true), levels.indexOf(field.name()), zoned));
      }
      return columns.iterator();
    } catch (Exception e) {
      throw Faults.explain("cannot read " + spec.table(), e);
    }
  }
}
