#include "cli/merge/rules.h"

#include <strings.h>

#include "base/shipped.h"
#include "cli/input/names.h"

typedef enum topic {
  TOPIC_KEY,
  TOPIC_ORDERING,
  TOPIC_ENGINE,
  TOPIC_PARTITION,
  TOPIC_DELETE_FIELD,
  TOPIC_DELETE_MARKER,
  TOPIC_TABLE_TYPE,
  TOPIC_OPERATION,
  TOPIC_MODE,
  TOPIC_PAYLOAD,
  TOPIC_KEY_GENERATOR,
  TOPIC_INDEX,
  TOPIC_STORAGE,
  TOPICS
} topic;

static const struct {
  const char *name;
  topic about;
} SETTINGS[] = {
    {"primaryKey", TOPIC_KEY},
    {"hoodie.datasource.write.recordkey.field", TOPIC_KEY},
    {"hoodie.table.recordkey.fields", TOPIC_KEY},
    {"preCombineField", TOPIC_ORDERING},
    {"orderingFields", TOPIC_ORDERING},
    {"hoodie.table.ordering.fields", TOPIC_ORDERING},
    {"hoodie.datasource.write.precombine.field", TOPIC_ORDERING},
    {"hoodie.table.precombine.field", TOPIC_ORDERING},
    {"hoodie.payload.ordering.field", TOPIC_ORDERING},
    {"hoodie.merge-engine", TOPIC_ENGINE},
    {"partitionpath.field", TOPIC_PARTITION},
    {"hoodie.datasource.write.partitionpath.field", TOPIC_PARTITION},
    {"hoodie.table.partition.fields", TOPIC_PARTITION},
    {"hoodie.payload.delete.field", TOPIC_DELETE_FIELD},
    {"hoodie.payload.delete.marker", TOPIC_DELETE_MARKER},
    {"type", TOPIC_TABLE_TYPE},
    {"hoodie.table.type", TOPIC_TABLE_TYPE},
    {"hoodie.datasource.write.table.type", TOPIC_TABLE_TYPE},
    {"hoodie.datasource.write.operation", TOPIC_OPERATION},
    {"recordMergeMode", TOPIC_MODE},
    {"hoodie.record.merge.mode", TOPIC_MODE},
    {"hoodie.write.record.merge.mode", TOPIC_MODE},
    {"payloadClass", TOPIC_PAYLOAD},
    {"hoodie.datasource.write.payload.class", TOPIC_PAYLOAD},
    {"hoodie.compaction.payload.class", TOPIC_PAYLOAD},
    {"hoodie.datasource.write.keygenerator.class", TOPIC_KEY_GENERATOR},
    {"hoodie.table.keygenerator.class", TOPIC_KEY_GENERATOR},
    {"hoodie.index.type", TOPIC_INDEX},
    {"hoodie.table.name", TOPIC_STORAGE},
    {"hoodie.datasource.write.hive_style_partitioning", TOPIC_STORAGE},
    {"hoodie.datasource.write.partitionpath.urlencode", TOPIC_STORAGE},
};

// What a value changes. Most say only how Hudi stores the rows, and change nothing.
enum {
  BY_ARRIVAL = 1,    ///< The ordering columns do not count.
  BY_COLUMN = 2,     ///< As hoodie.merge-engine=aggregate.
  GLOBAL_KEYS = 4,   ///< The partition does not count.
  DELETES_BY_OP = 8  ///< Rows whose column Op is D.
};

// A topic that is here takes no other values. A class may have its package before it.
static const struct {
  topic about;
  int effects;
  const char *value;
} VALUES[] = {
    {TOPIC_ENGINE, 0, "deduplicate"},
    {TOPIC_ENGINE, BY_COLUMN, "aggregate"},
    {TOPIC_TABLE_TYPE, 0, "cow"},
    {TOPIC_TABLE_TYPE, 0, "mor"},
    {TOPIC_TABLE_TYPE, 0, "COPY_ON_WRITE"},
    {TOPIC_TABLE_TYPE, 0, "MERGE_ON_READ"},
    {TOPIC_OPERATION, 0, "upsert"},
    {TOPIC_MODE, 0, "EVENT_TIME_ORDERING"},
    {TOPIC_MODE, BY_ARRIVAL, "COMMIT_TIME_ORDERING"},
    {TOPIC_PAYLOAD, 0, "DefaultHoodieRecordPayload"},
    {TOPIC_PAYLOAD, 0, "EventTimeAvroPayload"},
    {TOPIC_PAYLOAD, BY_COLUMN, "PartialUpdateAvroPayload"},
    {TOPIC_PAYLOAD, BY_ARRIVAL, "OverwriteWithLatestAvroPayload"},
    {TOPIC_PAYLOAD, BY_ARRIVAL | BY_COLUMN, "OverwriteNonDefaultsWithLatestAvroPayload"},
    {TOPIC_PAYLOAD, BY_ARRIVAL | DELETES_BY_OP, "AWSDmsAvroPayload"},
    {TOPIC_KEY_GENERATOR, 0, "SimpleKeyGenerator"},
    {TOPIC_KEY_GENERATOR, 0, "SimpleAvroKeyGenerator"},
    {TOPIC_KEY_GENERATOR, 0, "ComplexKeyGenerator"},
    {TOPIC_KEY_GENERATOR, 0, "ComplexAvroKeyGenerator"},
    {TOPIC_KEY_GENERATOR, 0, "CustomKeyGenerator"},
    {TOPIC_KEY_GENERATOR, 0, "CustomAvroKeyGenerator"},
    {TOPIC_KEY_GENERATOR, GLOBAL_KEYS, "NonpartitionedKeyGenerator"},
    {TOPIC_KEY_GENERATOR, GLOBAL_KEYS, "NonpartitionedAvroKeyGenerator"},
    {TOPIC_INDEX, 0, "SIMPLE"},
    {TOPIC_INDEX, 0, "BLOOM"},
    {TOPIC_INDEX, 0, "BUCKET"},
    {TOPIC_INDEX, 0, "RECORD_LEVEL_INDEX"},
    {TOPIC_INDEX, GLOBAL_KEYS, "GLOBAL_SIMPLE"},
    {TOPIC_INDEX, GLOBAL_KEYS, "GLOBAL_BLOOM"},
    {TOPIC_INDEX, GLOBAL_KEYS, "RECORD_INDEX"},
    {TOPIC_INDEX, GLOBAL_KEYS, "GLOBAL_RECORD_LEVEL_INDEX"},
};

static const char FIELD_PREFIX[] = "fields.";
static const char FIELD_SUFFIX[] = ".aggregate-function";

static ferry_status refuse_unknown(const char *key, ferry_error *error) {
  const char *names[FERRY_COUNT(SETTINGS)];
  for (size_t i = 0; i < FERRY_COUNT(SETTINGS); i++) names[i] = SETTINGS[i].name;
  const char *near = strncasecmp(key, FIELD_PREFIX, strlen("field")) == 0
                         ? "fields.NAME.aggregate-function"
                         : ferry_nearest_name(key, names, FERRY_COUNT(SETTINGS));
  if (strncasecmp(key, FIELD_PREFIX, strlen(FIELD_PREFIX)) == 0 &&
      strchr(key + strlen(FIELD_PREFIX), '.') == NULL) {
    return fail_usage(
        error, "unknown setting '%s'. Write %s, with NAME in double quotes if it holds =", key,
        near);
  }
  if (near != NULL) return fail_usage(error, "unknown setting '%s'. Did you mean '%s'?", key, near);
  return fail_usage(error, "unknown setting '%s'. `ferry merge --help` lists the settings.", key);
}

static ferry_status class_of(const ferry_property *setting, bool has_jars, char **out,
                             ferry_error *error) {
  const char *name = setting->value;
  if (strncasecmp(name, "ferry_", strlen("ferry_")) == 0) name += strlen("ferry_");
  const char *names[FERRY_COUNT(ferry_shipped)];
  for (size_t i = 0; i < FERRY_COUNT(names); i++) {
    names[i] = ferry_shipped[i].name + strlen("ferry_");
    if (strcasecmp(name, names[i]) != 0) continue;
    *out = text_format("%s", ferry_shipped[i].name);
    return FERRY_OK;
  }
  const char *near = ferry_nearest_name(name, names, FERRY_COUNT(names));
  // A class without a package begins with a capital.
  if (strchr(name, '.') != NULL || (has_jars && *name >= 'A' && *name <= 'Z')) {
    *out = text_format("%s", setting->value);
    return FERRY_OK;
  }
  return fail_usage(error, "%s: unknown aggregate '%s'.%s Name a class from --jar, or one of: %s",
                    setting->key, setting->value,
                    near != NULL ? arena_format(" Did you mean '%s'?", near) : "",
                    arena_join(&(text_list){(char **)names, FERRY_COUNT(names)}, ", "));
}

static ferry_status read_field(const ferry_property *setting, bool has_jars, merge_rules *rules,
                               ferry_error *error) {
  const char *key = setting->key;
  int length = (int)strlen(key) - (int)strlen(FIELD_PREFIX) - (int)strlen(FIELD_SUFFIX);
  const char *name = key + strlen(FIELD_PREFIX);
  if (length <= 0 || strncasecmp(key, FIELD_PREFIX, strlen(FIELD_PREFIX)) != 0 ||
      strcasecmp(name + length, FIELD_SUFFIX) != 0) {
    return refuse_unknown(key, error);
  }
  char *function = NULL;
  FERRY_TRY(class_of(setting, has_jars, &function, error));
  text_list_add(&rules->columns, text_format("%.*s", length, name));
  text_list_add(&rules->functions, function);
  return FERRY_OK;
}

// Adds what the setting's value changes to `*effects`.
static ferry_status read_value(const ferry_property *setting, topic about, int *effects,
                               ferry_error *error) {
  const char *dot = strrchr(setting->value, '.');
  bool hudis = strncmp(setting->value, "org.apache.hudi.", strlen("org.apache.hudi.")) == 0;
  const char *known = NULL;
  for (size_t i = 0; i < FERRY_COUNT(VALUES); i++) {
    if (VALUES[i].about != about) continue;
    if (strcasecmp(hudis ? dot + 1 : setting->value, VALUES[i].value) == 0) {
      *effects |= VALUES[i].effects;
      return FERRY_OK;
    }
    known = known == NULL ? VALUES[i].value : arena_format("%s or %s", known, VALUES[i].value);
  }
  return known == NULL
             ? FERRY_OK
             : fail_usage(error, "%s is %s, not '%s'", setting->key, known, setting->value);
}

// Hudi's custom key generator writes `city:SIMPLE`. It would format a TIMESTAMP, making one
// partition of many values.
static ferry_status read_partitions(const char *fields, merge_rules *rules, ferry_error *error) {
  text_list_split(&rules->partitions, fields);
  for (size_t i = 0; i < rules->partitions.count; i++) {
    char *colon = strrchr(rules->partitions.items[i], ':');
    if (colon != NULL && strcasecmp(colon, ":SIMPLE") == 0) *colon = '\0';
    if (colon == NULL || strcasecmp(colon, ":TIMESTAMP") != 0) continue;
    return fail_usage(
        error, "the partition %s is not supported. Name a column that holds the formatted time",
        rules->partitions.items[i]);
  }
  return FERRY_OK;
}

static ferry_status read_topics(const char *const values[TOPICS], int effects, merge_rules *rules,
                                ferry_error *error) {
  if (values[TOPIC_KEY] == NULL)
    return fail_usage(error, "the key is missing: --set primaryKey=COL,...");
  text_list_split(&rules->keys, values[TOPIC_KEY]);
  if (values[TOPIC_ORDERING] != NULL && !(effects & BY_ARRIVAL))
    text_list_split(&rules->ordering, values[TOPIC_ORDERING]);
  if (values[TOPIC_PARTITION] != NULL && !(effects & GLOBAL_KEYS))
    FERRY_TRY(read_partitions(values[TOPIC_PARTITION], rules, error));
  rules->delete_field = effects & DELETES_BY_OP ? "Op" : values[TOPIC_DELETE_FIELD];
  rules->delete_marker = effects & DELETES_BY_OP ? "D" : values[TOPIC_DELETE_MARKER];
  if ((rules->delete_field == NULL) != (rules->delete_marker == NULL)) {
    return fail_usage(error,
                      "hoodie.payload.delete.field and hoodie.payload.delete.marker go together");
  }
  rules->aggregate = effects & BY_COLUMN;
  if (!rules->aggregate && rules->columns.count > 0) {
    return fail_usage(error, "%s%s%s needs --set hoodie.merge-engine=aggregate", FIELD_PREFIX,
                      rules->columns.items[0], FIELD_SUFFIX);
  }
  return FERRY_OK;
}

ferry_status rules_read(property_list settings, bool has_jars, merge_rules *rules,
                        ferry_error *error) {
  *rules = (merge_rules){0};
  const ferry_property *chosen[TOPICS] = {NULL};
  const char *values[TOPICS] = {NULL};
  int effects = 0;
  for (const ferry_property *each = settings.items; each < settings.items + settings.count;
       each++) {
    size_t known = 0;
    while (known < FERRY_COUNT(SETTINGS) && strcasecmp(each->key, SETTINGS[known].name) != 0)
      known++;
    if (known == FERRY_COUNT(SETTINGS)) {
      FERRY_TRY(read_field(each, has_jars, rules, error));
      continue;
    }
    topic about = SETTINGS[known].about;
    FERRY_TRY(read_value(each, about, &effects, error));
    const ferry_property *before = chosen[about];
    if (before != NULL && about != TOPIC_STORAGE && about != TOPIC_TABLE_TYPE &&
        strcmp(before->value, each->value) != 0) {
      return fail_usage(error, "%s=%s and %s=%s disagree", before->key, before->value, each->key,
                        each->value);
    }
    chosen[about] = each;
    if (*each->value != '\0') values[about] = each->value;
  }
  return read_topics(values, effects, rules, error);
}

const char *rules_function_of(const merge_rules *rules, const char *column) {
  int index = names_find(&rules->columns, column);
  return index >= 0 ? rules->functions.items[index] : NULL;
}

void rules_free(merge_rules *rules) {
  text_list_free(&rules->resumed);
  text_list_free(&rules->keys);
  text_list_free(&rules->partitions);
  text_list_free(&rules->ordering);
  text_list_free(&rules->columns);
  text_list_free(&rules->functions);
}
