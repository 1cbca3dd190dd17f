package dev.ferry.hiveql.hudi;

import dev.ferry.hiveql.syntax.Refusal;
import dev.ferry.hiveql.warehouse.Table;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;

/** What a session's SET says of Hudi's reads and writes, under the names of Hive and Spark. */
record Overrides(HiveConf conf) {
  private static final String SPARKS_OPERATION = "hoodie.spark.sql.insert.into.operation";

  /** The members as_of and since of a read. */
  Map<String, String> ofReads(Table table) {
    String prefix = "hoodie." + table.name.table() + ".consume.";
    Map<String, String> members = new HashMap<>();
    if (!conf.get(prefix + "commit", "").isEmpty()) {
      members.put("as_of", conf.get(prefix + "commit"));
    }
    String mode = conf.get(prefix + "mode", "SNAPSHOT");
    if (mode.equalsIgnoreCase("INCREMENTAL")) {
      // Hive's default is one commit, so reading them all would be another answer.
      if (!conf.get(prefix + "max.commits", "1").equals("-1")) {
        throw new Refusal(
            "ferry hive reads all later commits, so it needs SET " + prefix + "max.commits=-1");
      }
      if (conf.get(prefix + "start.timestamp") == null) {
        throw new Refusal("an incremental read needs SET " + prefix + "start.timestamp=INSTANT");
      }
      members.put("since", conf.get(prefix + "start.timestamp"));
    } else if (!mode.equalsIgnoreCase("SNAPSHOT")) {
      throw new Refusal(prefix + "mode is SNAPSHOT or INCREMENTAL, not '" + mode + "'");
    }
    return members;
  }

  /** Settings for one write. The writer refuses any that it does not know. */
  Map<String, String> ofWrites() {
    Map<String, String> settings = new HashMap<>(conf.getValByRegex("^hoodie\\."));
    settings.keySet().removeIf(name -> name.contains(".consume."));
    if (settings.containsKey(SPARKS_OPERATION)) {
      settings.put(Definition.OPERATION, settings.remove(SPARKS_OPERATION));
    }
    return settings;
  }
}
