package dev.ferry.hudi.function;

import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Operation;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.value.Schemas;
import dev.ferry.hudi.write.BatchIds;
import dev.ferry.hudi.write.TableLock;
import dev.ferry.hudi.write.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.avro.Schema;

/**
 * What {@code ferry merge --into} must know before it reads its input. SPEC is as for {@link
 * Write}. If rows are to be combined with stored ones, the table stays locked until that write.
 */
public final class Describe {
  /** The kind is column, rule (a setting of {@code ferry merge}) or fact. */
  public record Line(String kind, String name, String value) {}

  public Iterator<Line> evaluate(String text, int unused) {
    Spec spec = new Spec(text);
    try {
      Target target = Target.of(spec);
      if (combines(target.settings()) && target.table() != null) {
        TableLock.reserve(spec.table());
        target = Target.of(spec);
      }
      return describe(target, spec.text("batch_id")).iterator();
    } catch (IOException | InterruptedException | RuntimeException e) {
      throw Faults.explain("cannot write " + spec.table(), e);
    }
  }

  private static boolean combines(Settings settings) {
    return settings.aggregates() && settings.operation() == Operation.UPSERT;
  }

  private static List<Line> describe(Target target, String batchId) {
    List<Line> lines = new ArrayList<>();
    Settings settings = target.settings();
    lines.add(new Line("fact", "last_commit", target.instant()));
    lines.add(new Line("fact", "aggregates", String.valueOf(settings.aggregates())));
    lines.add(new Line("fact", "operation", settings.operation().name()));
    if (batchId != null && target.table() != null) {
      lines.add(new Line("fact", "applied_by", BatchIds.commitOf(target.table(), batchId)));
    }
    for (Schema.Field field :
        target.schema() == null ? List.<Schema.Field>of() : target.schema().getFields()) {
      String type = Schemas.toSql(field.schema(), field.name()).toString();
      lines.add(new Line("column", field.name(), type));
    }
    for (Setting each : List.of(Setting.KEY, Setting.DELETE_FIELD, Setting.DELETE_MARKER)) {
      lines.add(new Line("rule", each.key(), settings.get(each)));
    }
    lines.add(new Line("rule", Setting.ORDERING.key(), String.join(",", settings.ordering())));
    if (combines(settings)) {
      if (settings.is(Setting.KEY_GENERATOR, "TimestampBasedKeyGenerator")) {
        throw Faults.usage("an aggregating table's partitions must be the values of columns");
      }
      lines.add(new Line("rule", Setting.ENGINE.key(), "aggregate"));
      lines.add(new Line("rule", Setting.INDEX.key(), settings.get(Setting.INDEX)));
      lines.add(new Line("rule", Setting.PARTITION.key(), settings.get(Setting.PARTITION)));
      settings
          .fields()
          .forEach(
              (name, value) ->
                  lines.add(new Line(name.endsWith("-type") ? "fact" : "rule", name, value)));
    }
    return lines;
  }
}
