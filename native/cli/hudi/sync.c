// ferry hudi sync
#include <strings.h>

#include "cli/hudi/commands.h"
#include "cli/hudi/functions.h"

static const char DESCRIPTION[] =
    "Registers a table and its partitions in a Hive metastore, or brings them up to date. A\n"
    "merge-on-read table becomes NAME_ro, which reads its base files, and NAME_rt.\n"
    "\n"
    "--set takes Hudi's own names for the options, each after hoodie.datasource.hive_sync.:\n"
    "metastore.uris, database and table. With support_timestamp=false there, timestamps are\n"
    "declared as bigint, which Hive 2 needs.";

static const char PREFIX[] = "hoodie.datasource.hive_sync.";

typedef struct sync_options {
  const char *table, *metastore, *database, *name, *has_timestamps, *mode;
  property_list sets;
} sync_options;

static ferry_status take_setting(sync_options *self, ferry_property given, ferry_error *error) {
  const struct {
    const char *key;
    const char **value;
  } known[] = {{"metastore.uris", &self->metastore},
               {"database", &self->database},
               {"table", &self->name},
               {"support_timestamp", &self->has_timestamps},
               {"mode", &self->mode}};
  for (size_t i = 0; i < FERRY_COUNT(known); i++) {
    if (strcmp(given.key, arena_format("%s%s", PREFIX, known[i].key)) != 0) continue;
    if (*known[i].value != NULL && strcmp(*known[i].value, given.value) != 0)
      return fail_usage(error, "%s is given two values", given.key);
    *known[i].value = given.value;
    return FERRY_OK;
  }
  return fail_usage(error, "unknown setting '%s'. `ferry hudi sync --help` lists them", given.key);
}

static bool is_unset_or(const char *value, const char *wanted) {
  return value == NULL || strcasecmp(value, wanted) == 0;
}

static ferry_status execute(void *context, ferry_error *error) {
  sync_options *self = context;
  for (size_t i = 0; i < self->sets.count; i++)
    FERRY_TRY(take_setting(self, self->sets.items[i], error));
  if (self->metastore == NULL)
    return fail_usage(error, "--metastore thrift://HOST:PORT is missing");
  if (!is_unset_or(self->mode, "hms")) return fail_usage(error, "%smode can only be hms", PREFIX);
  bool has_timestamps = is_unset_or(self->has_timestamps, "true");
  if (!has_timestamps && !is_unset_or(self->has_timestamps, "false"))
    return fail_usage(error, "%ssupport_timestamp is true or false", PREFIX);
  hudi_spec spec = {0};
  spec_add(&spec, "table", self->table);
  spec_add(&spec, "metastore", self->metastore);
  spec_add(&spec, "database", self->database);
  spec_add(&spec, "name", self->name);
  spec_add(&spec, "no_timestamps", has_timestamps ? NULL : "true");
  text_list lines = {0};
  ferry_status status = hudi_run_alone(hudi_call("hudi_sync", &spec, NULL), &lines, error);
  for (size_t i = 0; i < lines.count; i++) fprintf(results(), "%s\n", lines.items[i]);
  text_list_free(&lines);
  return status;
}

int hudi_sync_command(int argc, char **argv) {
  sync_options self = {0};
  const option options[] = {
      {"metastore", "URI", "Its address, as thrift://HOST:PORT", .text = &self.metastore},
      {"database", "NAME", "Made if need be. Default: the table's own, or `default`",
       .text = &self.database},
      {"name", "NAME", "The name in the metastore. Default: the table's own", .text = &self.name},
      {"set", "KEY=VALUE", "One of Hudi's settings. Repeats", .pairs = &self.sets},
      {0}};
  const command_line line = {"--metastore URI [OPTIONS] TABLE", DESCRIPTION, options,
                             .operand = &self.table, .required_operand = "TABLE"};
  return options_run(&line, argc, argv, execute, &self);
}
