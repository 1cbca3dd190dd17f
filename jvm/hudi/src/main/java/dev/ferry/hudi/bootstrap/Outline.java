package dev.ferry.hudi.bootstrap;

import dev.ferry.hudi.table.Faults;
import dev.ferry.hudi.table.Setting;
import dev.ferry.hudi.table.Settings;
import dev.ferry.hudi.table.Spec;
import dev.ferry.hudi.table.Stored;
import dev.ferry.hudi.table.Table;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * What a bootstrap will make.
 *
 * @param given the user's settings with the defaults that follow from the source, for a write
 * @param settings the new table's
 * @param adopts says of a partition's path in the source whether its files stay where they are
 */
public record Outline(Map<String, String> given, Settings settings, Predicate<String> adopts) {
  private static final String SELECTOR = "hoodie.bootstrap.mode.selector";
  private static final String PATTERN = SELECTOR + ".regex";
  private static final String MODE = PATTERN + ".mode";

  /** By the members table, settings, mode and partition_columns. It writes nothing. */
  public static Outline of(Spec spec) throws IOException {
    Map<String, String> given = new LinkedHashMap<>(spec.map("settings"));
    Predicate<String> adopts = takeSelector(given, spec.text("mode"));
    Settings asked = Settings.parse(given);
    if (Table.exists(spec.table())) {
      throw new Failure(
          Status.EXISTS,
          spec.table()
              + " is a Hudi table already. Name a new folder, or use `ferry merge --into`");
    }
    if (asked.has(Setting.OPERATION) && !asked.is(Setting.OPERATION, "bulk_insert")) {
      throw Faults.usage("a bootstrap takes no " + Setting.OPERATION.key());
    }
    if (asked.columns(Setting.KEY).isEmpty()) {
      throw Faults.usage("a bootstrap needs a key: --set primaryKey=COL,...");
    }
    Map<Setting, String> defaults = new LinkedHashMap<>();
    defaults.put(Setting.NAME, Stored.forNew(asked, spec.table()).get(Setting.NAME));
    defaults.put(Setting.PARTITION, String.join(",", spec.list("partition_columns")));
    defaults.put(Setting.HIVE_STYLE, "true");
    defaults.put(Setting.URL_ENCODE, "true");
    defaults.put(Setting.OPERATION, "bulk_insert");
    defaults.forEach(
        (setting, value) -> {
          if (!asked.has(setting) && !value.isEmpty()) {
            given.put(setting.key(), value);
          }
        });
    return new Outline(given, Stored.forNew(Settings.parse(given), spec.table()), adopts);
  }

  /** As Hudi's selector has it: the partitions that match get one mode, and the rest the other. */
  private static Predicate<String> takeSelector(Map<String, String> given, String flag) {
    String selector = given.remove(SELECTOR);
    String pattern = given.remove(PATTERN);
    String ofMatches = given.remove(MODE);
    if (selector != null && !selector.endsWith("BootstrapRegexModeSelector")) {
      throw Faults.usage(SELECTOR + " can only be BootstrapRegexModeSelector. Use --mode");
    }
    if (pattern == null && (selector != null || ofMatches != null)) {
      throw Faults.usage((selector != null ? SELECTOR : MODE) + " needs " + PATTERN);
    }
    if (flag == null && ofMatches == null) {
      throw Faults.usage("--mode is missing: FULL_RECORD or METADATA_ONLY");
    }
    boolean byFlag = flag != null && isMetadataOnly("--mode", flag);
    boolean adoptsMatches = ofMatches != null ? isMetadataOnly(MODE, ofMatches) : byFlag;
    try {
      Predicate<String> matches =
          pattern == null ? path -> true : Pattern.compile(pattern).asMatchPredicate();
      return adoptsMatches ? matches : matches.negate();
    } catch (PatternSyntaxException e) {
      throw Faults.usage(PATTERN + " is no regular expression: " + e.getDescription());
    }
  }

  private static boolean isMetadataOnly(String name, String mode) {
    String spelled = mode.toUpperCase(Locale.ROOT).replace('-', '_');
    if (!List.of("FULL_RECORD", "METADATA_ONLY").contains(spelled)) {
      throw Faults.usage(name + " is FULL_RECORD or METADATA_ONLY, not '" + mode + "'");
    }
    return spelled.equals("METADATA_ONLY");
  }
}
