#include "cli/hudi/functions.h"

#include <unistd.h>

#include "cli/database/tables.h"
#include "cli/hudi/watch.h"
#include "cli/memory_limit.h"

static const struct {
  const char *name, *class_name;
} FUNCTIONS[] = {
    {"hudi_read", "dev.ferry.hudi.function.Read"},
    {"hudi_write", "dev.ferry.hudi.function.Write"},
    {"hudi_describe", "dev.ferry.hudi.function.Describe"},
    {"hudi_timeline", "dev.ferry.hudi.function.Timeline"},
    {"hudi_compact", "dev.ferry.hudi.function.Upkeep#compact"},
    {"hudi_clean", "dev.ferry.hudi.function.Upkeep#clean"},
    {"hudi_plan_bootstrap", "dev.ferry.hudi.function.PlanBootstrap"},
    {"hudi_adopt", "dev.ferry.hudi.function.Adopt"},
    {"hudi_sync", "dev.ferry.hudi.function.Sync"},
    {"hudi_hive_columns", "dev.ferry.hudi.function.HiveColumns"},
};

// The library begins each of their messages with this.
static const char NAME[] = "Hudi";

static const ferry_property ON_HUDI = {"hudi_version", "1"};

// Of what the limit leaves to share.
static const double USED_SHARE = 0.95;
static const double DUCKDB_SHARE = 0.4;

static ferry_function_options options_of(const char *class_name) {
  return FERRY_OPTIONS(ferry_function_options, .class_name = class_name, .name = NAME,
                       .properties = &ON_HUDI, .property_count = 1);
}

ferry_status hudi_register(database *db, ferry_error *error) {
  for (size_t i = 0; i < FERRY_COUNT(FUNCTIONS); i++)
    FERRY_TRY(tables_add(db, FUNCTIONS[i].name, options_of(FUNCTIONS[i].class_name), error));
  return FERRY_OK;
}

bool hudi_is_table(const char *folder) {
  return access(arena_format("%s/.hoodie", folder), F_OK) == 0;
}

static void add_string(hudi_spec *spec, const char *before, const char *text) {
  ferry_bytes_format(&spec->members, "%s\"", before);
  for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
    bool is_plain = *at >= ' ' && *at != '"' && *at != '\\';
    ferry_bytes_format(&spec->members, is_plain ? "%c" : "\\u%04x", *at);
  }
  ferry_bytes_text(&spec->members, "\"");
}

static void add_name(hudi_spec *spec, const char *name, const char *after) {
  add_string(spec, spec->members.length > 0 ? "," : "", name);
  ferry_bytes_text(&spec->members, after);
}

void spec_add(hudi_spec *spec, const char *name, const char *text) {
  if (text == NULL) return;
  add_name(spec, name, ":");
  add_string(spec, "", text);
}

void spec_add_list(hudi_spec *spec, const char *name, const text_list *items) {
  add_name(spec, name, ":[");
  for (size_t i = 0; i < items->count; i++) add_string(spec, i > 0 ? "," : "", items->items[i]);
  ferry_bytes_text(&spec->members, "]");
}

void spec_add_pairs(hudi_spec *spec, const char *name, property_list pairs) {
  add_name(spec, name, ":{");
  for (size_t i = 0; i < pairs.count; i++) {
    add_string(spec, i > 0 ? "," : "", pairs.items[i].key);
    add_string(spec, ":", pairs.items[i].value);
  }
  ferry_bytes_text(&spec->members, "}");
}

static const char *take_literal(hudi_spec *spec) {
  return arena_quoted(arena_format("{%s}", arena_take(&spec->members)), '\'');
}

const char *hudi_scan(hudi_spec *spec) {
  return arena_format("ferry_scan('hudi_read', %s, " HUDI_SPLITS ")", take_literal(spec));
}

const char *hudi_call(const char *function, hudi_spec *spec, const char *query) {
  return arena_format("ferry_rows('%s', %s, %s)", function, take_literal(spec),
                      arena_quoted(query != NULL ? query : "SELECT 1", '\''));
}

// The row that the library names is the one in hand, and the writer's faults are of earlier ones.
static void drop_prefix(ferry_error *error) {
  int name = 0, row = 0;
  sscanf(error->message, "Hudi: %nrow %*[0-9]: %n", &name, &row);
  const char *rest = error->message + (row > 0 ? row : name);
  memmove(error->message, rest, strlen(rest) + 1);
}

ferry_status hudi_run(database *db, const char *call, text_list *cells, ferry_error *error) {
  watch progress;
  watch_start(&progress, options_of("dev.ferry.hudi.function.Step"));
  ferry_status status = query_run(
      db->writing, arena_format("SELECT COLUMNS(*)::VARCHAR FROM %s", call), cells, error);
  watch_stop(&progress);
  if (status != FERRY_OK) drop_prefix(error);
  return status;
}

ferry_status hudi_run_alone(const char *call, text_list *cells, ferry_error *error) {
  database db;
  ferry_status status = database_open(&db, 1, error);
  if (status == FERRY_OK) status = hudi_register(&db, error);
  if (status == FERRY_OK) status = hudi_run(&db, call, cells, error);
  database_close(&db);
  return status;
}

static ferry_status start_jvm(int64_t *mib, double duckdb_share, ferry_error *error) {
  // ferry's usual limits suit a function's loop. With Parquet's deep calls, compiling would take a
  // third of the time.
  const char *options[] = {"-XX:FreqInlineSize=150", "-XX:InlineSmallCode=1000",
                           "-XX:MaxInlineLevel=9", NULL};
  size_t count = FERRY_COUNT(options) - 1;
  if (!memory_limit_is_valid(*mib))
    return fail_usage(error, "writing a Hudi table takes a --memory-mib of %d or more",
                      LEAST_MEMORY_MIB);
  if (*mib != 0) {
    double shared = memory_limit_shared(*mib);
    options[count++] = arena_format("-Xmx%.0fm", shared * (USED_SHARE - duckdb_share));
    *mib = (int64_t)(shared * duckdb_share);
  }
  return ferry_jvm_start(
      &FERRY_OPTIONS(ferry_jvm_options, .options = options, .option_count = count), error);
}

ferry_status hudi_share_memory(int64_t *mib, ferry_error *error) {
  return start_jvm(mib, DUCKDB_SHARE, error);
}

ferry_status hudi_take_memory(int64_t mib, ferry_error *error) { return start_jvm(&mib, 0, error); }
