package dev.ferry.hudi.table;

import dev.ferry.runtime.frame.Host;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a user asks of a write, or a table says of itself, or both together. */
public final class Settings {
  public static final String COMBINE_INSERTS = "hoodie.combine.before.insert";
  public static final String METADATA_TABLE = "hoodie.metadata.enable";

  /** The argument's type is the command's own note, since a partial state holds for only one. */
  private static final Pattern FIELD =
      Pattern.compile("(?i)fields\\.(.+)\\.(aggregate-function|argument-type)");

  private static final Set<String> BY_ARRIVAL =
      Set.of(
          "OverwriteWithLatestAvroPayload",
          "OverwriteNonDefaultsWithLatestAvroPayload",
          "AWSDmsAvroPayload");
  private static final Set<String> BY_COLUMN =
      Set.of("PartialUpdateAvroPayload", "OverwriteNonDefaultsWithLatestAvroPayload");

  final Map<Setting, String> values = new EnumMap<>(Setting.class);

  /** Those that begin with {@code fields.}. */
  final Map<String, String> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  final Map<String, String> tuning = new TreeMap<>();

  Settings() {}

  public static Settings parse(Map<String, String> given) {
    Settings parsed = new Settings();
    Map<Setting, String> typed = new EnumMap<>(Setting.class);
    given.forEach(
        (name, value) -> {
          Setting setting = Setting.named(name);
          if (setting == null) {
            parsed.addOther(name, value);
            return;
          }
          String spelled = setting.spell(value);
          if (!setting.allows(spelled)) {
            throw Faults.usage(
                "%s is %s, not '%s'"
                    .formatted(name, String.join(" or ", setting.choices()), value));
          }
          String before = parsed.values.put(setting, spelled);
          if (before != null && !before.equals(spelled)) {
            throw Faults.usage(typed.get(setting) + " and " + name + "=" + value + " disagree");
          }
          typed.put(setting, name + "=" + value);
        });
    return parsed;
  }

  private void addOther(String name, String value) {
    Matcher field = FIELD.matcher(name);
    if (field.matches()) {
      boolean isShipped =
          field.group(2).equalsIgnoreCase("aggregate-function")
              && value.matches("(?i)(ferry_)?(sum|product|count|min|max|\\w+_value)");
      fields.put(
          name, isShipped ? value.toLowerCase(Locale.ROOT).replaceFirst("^ferry_", "") : value);
      return;
    }
    Map<String, String> forms = Tuning.forms();
    if (forms.containsKey(name)) {
      Tuning.check(name, value, forms.get(name));
      tuning.put(name, value);
      return;
    }
    List<String> known = new ArrayList<>(forms.keySet());
    for (Setting each : Setting.values()) {
      known.addAll(each.names());
    }
    String near =
        name.startsWith("field")
            ? "fields.NAME.aggregate-function"
            : Host.nearestName(name, String.join(" ", known));
    throw Faults.usage(
        "unknown setting '" + name + "'." + (near == null ? "" : " Did you mean '" + near + "'?"));
  }

  Settings copy() {
    Settings copy = new Settings();
    copy.values.putAll(values);
    copy.fields.putAll(fields);
    copy.tuning.putAll(tuning);
    return copy;
  }

  /** The value or its default, which is empty for a setting that may be anything. */
  public String get(Setting setting) {
    return values.getOrDefault(setting, setting.choices().stream().findFirst().orElse(""));
  }

  /** Whether it was given, and is not left to its default. */
  public boolean has(Setting setting) {
    return values.containsKey(setting);
  }

  public boolean is(Setting setting, String value) {
    return get(setting).equals(value);
  }

  /** The columns that a setting lists, without the {@code :SIMPLE} that a partition may have. */
  public List<String> columns(Setting setting) {
    String list = get(setting).replaceAll(":[^,]*", "");
    return list.isEmpty() ? List.of() : List.of(list.split(","));
  }

  /** The columns that decide which version is the latest. None means the last to arrive. */
  public List<String> ordering() {
    boolean byArrival =
        is(Setting.MODE, "COMMIT_TIME_ORDERING") || BY_ARRIVAL.contains(get(Setting.PAYLOAD));
    return byArrival ? List.of() : columns(Setting.ORDERING);
  }

  /** Whether versions merge column by column. */
  public boolean aggregates() {
    return is(Setting.ENGINE, "aggregate") || BY_COLUMN.contains(get(Setting.PAYLOAD));
  }

  /** Whether a key is unique across partitions. */
  public boolean hasGlobalKeys() {
    return get(Setting.INDEX).startsWith("GLOBAL_");
  }

  public Operation operation() {
    boolean isKeyless = columns(Setting.KEY).isEmpty() && !values.containsKey(Setting.OPERATION);
    return isKeyless
        ? Operation.INSERT
        : Operation.valueOf(get(Setting.OPERATION).toUpperCase(Locale.ROOT));
  }

  /** Whether both give a row the same key and partition, and the same versions win. */
  public boolean storesAs(Settings other) {
    return Stream.of(
                Setting.KEY,
                Setting.PARTITION,
                Setting.TYPE,
                Setting.KEY_GENERATOR,
                Setting.HIVE_STYLE,
                Setting.URL_ENCODE,
                Setting.VERSION,
                Setting.DELETE_FIELD,
                Setting.DELETE_MARKER)
            .allMatch(each -> get(each).equals(other.get(each)))
        && ordering().equals(other.ordering())
        && aggregates() == other.aggregates()
        && hasGlobalKeys() == other.hasGlobalKeys();
  }

  public Map<String, String> fields() {
    return fields;
  }

  public Map<String, String> tuning() {
    return tuning;
  }
}
