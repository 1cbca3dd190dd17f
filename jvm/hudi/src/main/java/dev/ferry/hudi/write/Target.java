package dev.ferry.hudi.write;

import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Stored;
import dev.ferry.hudi.table.Table;
import java.io.IOException;
import org.apache.avro.Schema;

/**
 * What a write is aimed at.
 *
 * @param table null if it does not exist yet
 * @param settings the table's, with those of the run
 * @param schema null if the table has none yet
 */
public record Target(Table table, Settings settings, Schema schema) {
  /** By the members table and settings. It writes nothing. */
  public static Target of(Spec spec) throws IOException {
    Settings given = Settings.parse(spec.map("settings"));
    if (!Table.exists(spec.table())) {
      Table.checkVacant(spec.table());
      Obstacles.checkSettings(given);
      return new Target(null, Stored.forNew(given, spec.table()), null);
    }
    Table table = Table.open(spec.table());
    Settings all = Stored.forExisting(given, table);
    Obstacles.checkSettings(given);
    Obstacles.checkFeatures(table, all);
    return new Target(table, all, table.schema());
  }

  /** The last commit, or empty. */
  public String instant() {
    return table == null
        ? ""
        : table.commits().lastInstant().map(each -> each.requestedTime()).orElse("");
  }
}
