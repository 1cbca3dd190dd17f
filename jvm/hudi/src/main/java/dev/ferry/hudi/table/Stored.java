package dev.ferry.hudi.table;

import dev.ferry.hudi.value.Schemas;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import org.apache.avro.Schema;
import org.apache.hudi.common.config.ConfigProperty;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/** Settings as hoodie.properties holds them. Those that Hudi does not keep are under ferry's. */
public final class Stored {
  private static final String PREFIX = "ferry.merge.";
  private static final String FORMAT = PREFIX + "version";
  private static final String FORMAT_VERSION = "1";
  private static final List<Setting> FERRYS =
      List.of(Setting.ENGINE, Setting.INDEX, Setting.DELETE_FIELD, Setting.DELETE_MARKER);

  private Stored() {}

  /** Completes the settings of a table that does not exist yet. */
  public static Settings forNew(Settings given, Path folder) {
    Settings all = given.copy();
    int keys = all.columns(Setting.KEY).size();
    if (keys == 0
        && (!all.values.containsKey(Setting.OPERATION) || all.operation().looksUpKeys())) {
      throw Faults.usage(
          folder + " is no Hudi table yet, and a new one needs a key: --set primaryKey=COL,...");
    }
    all.values.putIfAbsent(
        Setting.NAME, String.valueOf(folder.getFileName()).replaceAll("\\W", "_"));
    return checked(all);
  }

  /** The table's settings with those of one run. Refuses one that contradicts the table. */
  public static Settings forExisting(Settings given, Table table) {
    Settings stored = read(table);
    Settings all = stored.copy();
    all.tuning.putAll(given.tuning);
    boolean knowsFerry = table.config().getProps().containsKey(FORMAT);
    given.values.forEach(
        (setting, value) -> {
          if (setting == Setting.OPERATION
              || (!knowsFerry && FERRYS.contains(setting) && !stored.values.containsKey(setting))) {
            all.values.put(setting, value);
          } else if (!agrees(stored, setting, value)) {
            throw contradiction(table, setting.key(), value, stored.get(setting));
          }
        });
    Schema schema = given.fields.isEmpty() ? null : table.schema();
    given.fields.forEach(
        (name, value) -> {
          String before = stored.fields.get(name);
          if (before == null && knowsFerry && isFunctionOfColumn(name, schema)) {
            before = "last_non_null_value";
          }
          if (before != null && !before.equals(value) && all.aggregates()) {
            throw contradiction(table, name, value, before);
          }
          all.fields.put(name, value);
        });
    return checked(all);
  }

  private static boolean isFunctionOfColumn(String name, Schema schema) {
    return schema != null
        && schema.getFields().stream()
            .anyMatch(
                each -> name.equalsIgnoreCase("fields." + each.name() + ".aggregate-function"));
  }

  private static boolean agrees(Settings stored, Setting setting, String value) {
    Settings changed = stored.copy();
    changed.values.put(setting, value);
    if (setting == Setting.MODE || setting == Setting.PAYLOAD) {
      // Either implies the other, so only what follows from the one that was given counts.
      changed.values.remove(setting == Setting.MODE ? Setting.PAYLOAD : Setting.MODE);
      return changed.ordering().equals(stored.ordering())
          && (setting == Setting.MODE || changed.aggregates() == stored.aggregates());
    }
    return switch (setting) {
      case INDEX -> changed.hasGlobalKeys() == stored.hasGlobalKeys();
      case ENGINE -> value.equals("aggregate") == stored.aggregates();
      case KEY, ORDERING, PARTITION ->
          String.join(",", changed.columns(setting))
              .equalsIgnoreCase(String.join(",", stored.columns(setting)));
      default -> value.equals(stored.get(setting));
    };
  }

  private static Failure contradiction(Table table, String name, String given, String stored) {
    return Faults.usage(
        "%s=%s contradicts the table %s, which has %s"
            .formatted(name, given, table.folder(), stored.isEmpty() ? "none" : stored));
  }

  private static Settings checked(Settings all) {
    if (all.is(Setting.PAYLOAD, "AWSDmsAvroPayload")) {
      all.values.put(Setting.DELETE_FIELD, "Op");
      all.values.put(Setting.DELETE_MARKER, "D");
    }
    if (all.is(Setting.DELETE_FIELD, "") != all.is(Setting.DELETE_MARKER, "")) {
      throw Faults.usage(
          Setting.DELETE_FIELD.key() + " and " + Setting.DELETE_MARKER.key() + " go together");
    }
    if (!all.aggregates() && !all.fields.isEmpty()) {
      throw Faults.usage(
          all.fields.keySet().iterator().next() + " needs hoodie.merge-engine=aggregate");
    }
    if (all.columns(Setting.KEY).isEmpty() && all.operation().looksUpKeys()) {
      throw Faults.usage("the table has no key, so rows can only be inserted");
    }
    all.values.computeIfAbsent(Setting.KEY_GENERATOR, absent -> usualKeyGenerator(all));
    if (all.is(Setting.KEY_GENERATOR, "NonpartitionedKeyGenerator")) {
      all.values.remove(Setting.PARTITION);
    }
    return all;
  }

  private static String usualKeyGenerator(Settings all) {
    int partitions = all.columns(Setting.PARTITION).size();
    if (partitions == 0) {
      return "NonpartitionedKeyGenerator";
    }
    if (all.get(Setting.PARTITION).contains(":")) {
      return "CustomKeyGenerator";
    }
    return partitions == 1 && all.columns(Setting.KEY).size() <= 1
        ? "SimpleKeyGenerator"
        : "ComplexKeyGenerator";
  }

  private static Settings read(Table table) {
    HoodieTableConfig config = table.config();
    Properties all = config.getProps();
    if (!all.getProperty(FORMAT, FORMAT_VERSION).equals(FORMAT_VERSION)) {
      throw Faults.unsupported(
          "%s has %s=%s, which a later ferry wrote"
              .formatted(table.folder(), FORMAT, all.getProperty(FORMAT)));
    }
    Map<Setting, String> found = new HashMap<>();
    found.put(Setting.KEY, config.getRawRecordKeyFieldProp());
    found.put(Setting.ORDERING, config.getOrderingFieldsStr().orElse(null));
    found.put(Setting.PARTITION, config.getString(HoodieTableConfig.PARTITION_FIELDS));
    found.put(Setting.TYPE, config.getTableType().name());
    found.put(Setting.MODE, config.getString(HoodieTableConfig.RECORD_MERGE_MODE));
    found.put(
        Setting.PAYLOAD,
        config.getStringOrDefault(
            HoodieTableConfig.PAYLOAD_CLASS_NAME, config.getLegacyPayloadClass()));
    found.put(Setting.KEY_GENERATOR, config.getKeyGeneratorClassName());
    found.put(Setting.NAME, config.getTableName());
    found.put(Setting.DATABASE, config.getDatabaseName());
    found.put(Setting.HIVE_STYLE, config.getHiveStylePartitioningEnable());
    found.put(Setting.URL_ENCODE, config.getUrlEncodePartitioning());
    found.put(Setting.VERSION, String.valueOf(table.version()));
    found.put(Setting.TIME_ZONE, config.getTimelineTimezone().name());
    for (Setting each : FERRYS) {
      String hudis = config.getTableMergeProperties().get(each.key());
      found.put(each, all.getProperty(PREFIX + each.key(), hudis));
    }
    Settings stored = new Settings();
    found.forEach(
        (setting, value) -> {
          if (value != null && !value.isEmpty()) {
            stored.values.put(setting, setting.spell(value));
          }
        });
    if (stored.is(Setting.MODE, "CUSTOM") && stored.values.containsKey(Setting.PAYLOAD)) {
      stored.values.remove(Setting.MODE);
    }
    stored.values.forEach(
        (setting, value) -> {
          if (!setting.allows(value)) {
            throw Faults.unsupported(
                "%s has %s=%s, which ferry cannot write by"
                    .formatted(table.folder(), setting.key(), value));
          }
        });
    for (String name : all.stringPropertyNames()) {
      if (name.startsWith(PREFIX + "fields.")) {
        stored.fields.put(name.substring(PREFIX.length()), all.getProperty(name));
      }
    }
    for (ConfigProperty<String> each : HoodieTableConfig.PERSISTED_CONFIG_LIST) {
      if (config.contains(each)) {
        stored.tuning.put(each.key(), config.getString(each));
      }
    }
    stored.values.computeIfAbsent(Setting.KEY_GENERATOR, absent -> usualKeyGenerator(stored));
    return stored;
  }

  /** Spells each column that the settings name as the schema does. Refuses one that it lacks. */
  public static void resolveColumns(Settings all, Schema schema) {
    for (Setting each :
        List.of(Setting.KEY, Setting.ORDERING, Setting.PARTITION, Setting.DELETE_FIELD)) {
      String list = all.get(each);
      if (!list.isEmpty()) {
        String[] items = list.split(",");
        for (int i = 0; i < items.length; i++) {
          String path = items[i].replaceFirst(":.*", "");
          items[i] = resolve(path, schema, each) + items[i].substring(path.length());
        }
        all.values.put(each, String.join(",", items));
      }
    }
  }

  private static String resolve(String path, Schema record, Setting namedBy) {
    String[] parts = path.split("\\.", 2);
    Set<String> names = new TreeSet<>();
    for (Schema.Field field : record.getFields()) {
      Schema type = Schemas.required(field.schema());
      boolean isRecord = type.getType() == Schema.Type.RECORD;
      if (field.name().equalsIgnoreCase(parts[0]) && (parts.length == 1 || isRecord)) {
        return field.name() + (parts.length == 1 ? "" : "." + resolve(parts[1], type, namedBy));
      }
      names.add(field.name());
    }
    throw new Failure(
        Status.NOT_FOUND,
        "%s names %s, which is none of the columns: %s"
            .formatted(namedBy.key(), path, String.join(", ", names)));
  }

  /** A builder with all that Hudi keeps of a new table's settings. */
  public static HoodieTableMetaClient.TableBuilder builder(Settings all, Schema schema) {
    HoodieTableMetaClient.TableBuilder builder =
        HoodieTableMetaClient.newTableBuilder()
            .set(new HashMap<String, Object>(all.tuning))
            .setTableType(all.get(Setting.TYPE))
            .setTableName(all.get(Setting.NAME))
            .setDatabaseName(all.get(Setting.DATABASE))
            .setTableVersion(Integer.parseInt(all.get(Setting.VERSION)))
            .setTableCreateSchema(schema.toString())
            .setBaseFileFormat("PARQUET")
            .setPopulateMetaFields(true)
            .setRecordKeyFields(all.values.get(Setting.KEY))
            .setOrderingFields(all.values.get(Setting.ORDERING))
            .setPartitionFields(all.values.get(Setting.PARTITION))
            .setKeyGeneratorClassProp("org.apache.hudi.keygen." + all.get(Setting.KEY_GENERATOR))
            .setHiveStylePartitioningEnable(all.is(Setting.HIVE_STYLE, "true"))
            .setUrlEncodePartitioning(all.is(Setting.URL_ENCODE, "true"))
            .setCommitTimezone(HoodieTimelineTimeZone.valueOf(all.get(Setting.TIME_ZONE)));
    if (all.values.containsKey(Setting.MODE)) {
      builder.setRecordMergeMode(RecordMergeMode.valueOf(all.get(Setting.MODE)));
    }
    if (all.values.containsKey(Setting.PAYLOAD)) {
      builder.setPayloadClassName("org.apache.hudi.common.model." + all.get(Setting.PAYLOAD));
    }
    if (!all.is(Setting.DELETE_FIELD, "")) {
      builder.setRecordDeleteFieldAndMarker(
          all.get(Setting.DELETE_FIELD), all.get(Setting.DELETE_MARKER));
    }
    return builder;
  }

  /** What {@link Table#create} takes. */
  public static Properties properties(Settings all, HoodieTableMetaClient.TableBuilder builder) {
    Properties properties = builder.build();
    properties.putAll(ferrys(all));
    return properties;
  }

  /** Records what a run adds to the table's settings, such as a new column's aggregate. */
  public static void update(Table table, Settings all) {
    Properties wanted = ferrys(all);
    boolean saysNothing = wanted.size() == 1;
    if (!saysNothing && !table.config().getProps().entrySet().containsAll(wanted.entrySet())) {
      HoodieTableConfig.update(table.meta().getStorage(), table.meta().getMetaPath(), wanted);
    }
  }

  private static Properties ferrys(Settings all) {
    Properties own = new Properties();
    own.setProperty(FORMAT, FORMAT_VERSION);
    for (Setting each : FERRYS) {
      if (all.values.containsKey(each)) {
        own.setProperty(PREFIX + each.key(), all.get(each));
      }
    }
    all.fields.forEach((name, value) -> own.setProperty(PREFIX + name, value));
    return own;
  }
}
