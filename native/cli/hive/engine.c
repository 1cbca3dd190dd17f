#include "cli/hive/engine.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/database/calls.h"
#include "cli/database/monitor.h"
#include "cli/database/tables.h"
#include "cli/function.h"
#include "cli/hive/stored.h"
#include "cli/hudi/functions.h"
#include "cli/interrupt.h"
#include "duckdb/v2/functions.h"

struct hive_engine {
  duck_v2_host host;
  database db;
  ferry_property line;
  bool wants_one_thread;
  bool has_one_thread;
};

static ferry_status set_threads(hive_engine *engine, int count, ferry_error *error) {
  char sql[32];
  snprintf(sql, sizeof sql, "SET threads = %d", count);
  return query_run(engine->db.writing, sql, NULL, error);
}

ferry_status hive_engine_open(hive_engine_options options, hive_engine **out, ferry_error *error) {
  hive_engine *engine = *out = allocate(1, sizeof *engine);
  engine->line = (ferry_property){"hiveql_version", options.line};
  host_context *host = &engine->host.host;
  host->nearest_type = duck_type_nearest;
  host->cancel = interrupt_flag();
  host->keeps_close_failures = true;
  FERRY_TRY(host_open(
      host, &FERRY_OPTIONS(ferry_catalog_options, .path = ":memory:", .cancel = host->cancel),
      error));
  FERRY_TRY(database_open(&engine->db, options.threads, error));
  FERRY_TRY(hudi_register(&engine->db, error));
  engine->host.connection = engine->db.reading;
  engine->host.factory = factory_of(engine->db.reading);
  FERRY_TRY(set_threads(engine, engine->db.threads, error));
  const char *limit =
      options.memory_mib > 0 ? arena_format("%" PRId64 "MiB", options.memory_mib) : "50%";
  return query_run(engine->db.reading, arena_format("SET memory_limit = '%s'", limit), NULL, error);
}

void hive_engine_close(hive_engine *engine) {
  if (engine == NULL) return;
  database_close(&engine->db);
  host_close(&engine->host.host);
  free(engine);
}

database *hive_engine_database(hive_engine *engine) { return &engine->db; }

const char *hive_engine_scratch(const hive_engine *engine) { return engine->db.scratch->path; }

ferry_status hive_engine_add_function(hive_engine *engine, const char *name, const char *class_name,
                                      ferry_error *error) {
  ferry_catalog *catalog = engine->host.host.catalog;
  const char *create =
      arena_format("CREATE TEMPORARY FUNCTION %s AS '%s' PROPERTIES ('%s'=%s)", name, class_name,
                   engine->line.key, arena_quoted(engine->line.value, '\''));
  FERRY_TRY(hive_stored_change(catalog, create, error));
  ferry_definition_list made;
  FERRY_TRY(ferry_catalog_list(catalog, name, &made, error));
  const ferry_definition_info *info = ferry_definition_inspect(made.items[0]);
  duck_v2_traits traits = {.aggregate = info->kind == FERRY_KIND_AGGREGATE,
                           .deterministic = info->volatility == FERRY_DETERMINISTIC};
  ferry_definition_list_release(&made);
  return duck_v2_register_function(&engine->host, name, name, traits, error);
}

ferry_status hive_engine_add_table(hive_engine *engine, const char *name, const char *class_name,
                                   ferry_error *error) {
  name = arena_format("%s", name);
  return tables_add(&engine->db, name,
                    FERRY_OPTIONS(ferry_function_options, .name = name,
                                  .class_name = arena_format("%s", class_name),
                                  .properties = &engine->line, .property_count = 1),
                    error);
}

// It takes effect at the next query, since no statement starts while the flag of Ctrl-C is up.
void hive_engine_use_one_thread(hive_engine *engine, bool one) { engine->wants_one_thread = one; }

static ferry_status execute(hive_engine *engine, const char *sql, chunk_taker take, void *context,
                            ferry_error *error) {
  if (engine->wants_one_thread != engine->has_one_thread) {
    FERRY_TRY(set_threads(engine, engine->wants_one_thread ? 1 : engine->db.threads, error));
    engine->has_one_thread = engine->wants_one_thread;
  }
  duck_v2_host *host = &engine->host;
  function_session()->query_micros = host->query_micros = host_now_micros();
  host->has_failure = false;
  monitor_start(host->connection, "running");
  ferry_status status = query_stream(engine->db.reading, sql, take, context, error);
  monitor_stop();
  // DuckDB passes on a function's message, but not its trace.
  if (status != FERRY_OK && host->has_failure && strstr(error->message, host->failure.message)) {
    *error = host->failure;
    status = error->status;
  }
  if (status != FERRY_OK && strstr(error->message, "Out of Memory Error") != NULL) {
    // The rest is DuckDB's advice, in statements that HiveQL does not have.
    ferry_describe(error, status, "%.*s. Raise --memory-mib, or lower --threads",
                   (int)strcspn(error->message, "\n"), error->message);
  }
  ferry_error later;
  ferry_status ended = duck_v2_end_statement(host, status == FERRY_OK ? error : &later);
  return status != FERRY_OK ? status : ended;
}

static ferry_status collect(void *context, db_chunk chunk, ferry_error *error) {
  message *cells = context;
  idx_t columns = 0;
  FERRY_TRY(DB(data_chunk_get_vector_count, chunk, &columns));
  if (cells->count == 1) message_add_number(cells, (int64_t)columns);
  for (int64_t row = 0; row < chunk_size(chunk); row++) {
    for (size_t column = 0; column < columns; column++) {
      flat_view view;
      FERRY_TRY(vector_view(chunk_vector(chunk, column), &view, error));
      message_add_span(cells, view_has(&view, row) ? view_text(&view, row) : (span){0});
    }
  }
  return FERRY_OK;
}

ferry_status hive_engine_query(hive_engine *engine, const char *sql, message *reply,
                               ferry_error *error) {
  return execute(engine, sql, reply != NULL ? collect : NULL, reply, error);
}

static ferry_status print_lines(void *count, db_chunk chunk, ferry_error *error) {
  flat_view view;
  FERRY_TRY(vector_view(chunk_vector(chunk, 0), &view, error));
  monitor_yield_terminal();
  int64_t rows = chunk_size(chunk);
  FILE *out = results();
  for (int64_t row = 0; row < rows; row++) {
    span line = view_has(&view, row) ? view_text(&view, row) : span_of("NULL");
    fwrite_unlocked(line.at, 1, (size_t)(line.end - line.at), out);
    fputc_unlocked('\n', out);
  }
  *(int64_t *)count += rows;
  return ferror(out) ? ferry_fail(error, FERRY_IO, "cannot write to standard output: %m")
                     : FERRY_OK;
}

ferry_status hive_engine_print(hive_engine *engine, const char *sql, message *reply,
                               ferry_error *error) {
  int64_t count = 0;
  FERRY_TRY(execute(engine, sql, print_lines, &count, error));
  message_add_number(reply, count);
  return FERRY_OK;
}
