#include "cli/sql/session.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "cli/database/monitor.h"
#include "cli/database/tables.h"
#include "cli/function.h"
#include "cli/interrupt.h"
#include "cli/sql/copy.h"
#include "cli/sql/hiveql.h"
#include "cli/sql/hudi.h"
#include "cli/sql/json.h"
#include "cli/sql/lateral.h"
#include "cli/sql/rewrite.h"
#include "cli/sql/tokens.h"

// The second API is not stable, so another release may read the same calls differently.
static const char DUCKDB_RELEASE[] = "v2.0.";

ferry_status sql_session_open(sql_session *session, const char *catalog, ferry_error *error) {
  duck_v2_host *host = &session->host;
  host->host.nearest_type = duck_type_nearest;
  host->host.cancel = interrupt_flag();
  host->host.keeps_close_failures = true;
  session->names.host = host;
  FERRY_TRY(host_open(
      &host->host,
      &FERRY_OPTIONS(ferry_catalog_options, .path = catalog, .cancel = interrupt_flag()), error));
  duckdb_v2_str version;
  FERRY_TRY(DB(library_version, &version));
  if (strncmp(version.ptr, DUCKDB_RELEASE, strlen(DUCKDB_RELEASE)) != 0) {
    return ferry_fail(error, FERRY_UNSUPPORTED, "ferry sql needs DuckDB %sx, and was given %.*s",
                      DUCKDB_RELEASE, (int)version.len, version.ptr);
  }
  FERRY_TRY(database_open(&session->db, 0, error));
  host->connection = session->db.reading;
  FERRY_TRY(DB(connection_get_factory, host->connection, &host->factory));
  session->printer.factory = host->factory;
  FERRY_TRY(query_run(host->connection, "RESET threads", NULL, error));
  if (!isatty(STDERR_FILENO)) {
    FERRY_TRY(query_run(host->connection, "SET enable_progress_bar = false", NULL, error));
  }
  FERRY_TRY(sql_register_json_function(host->connection, error));
  FERRY_TRY(tables_add_catalog(&session->db, host->host.catalog, error));
  FERRY_TRY(sql_register_hudi(&session->db, error));
  return duck_v2_register_scripts(host, error);
}

void sql_session_close(sql_session *session) {
  database_close(&session->db);
  host_close(&session->host.host);
  sql_names_free(&session->names);
  text_list_free(&session->prepared);
}

static ferry_status any_is_stateful(sql_session *session, bool *any, ferry_error *error) {
  ferry_definition_list all;
  FERRY_TRY(ferry_catalog_list(session->host.host.catalog, NULL, &all, error));
  for (size_t i = 0; i < all.count; i++) {
    *any = *any || ferry_definition_inspect(all.items[i])->volatility == FERRY_STATEFUL;
  }
  ferry_definition_list_release(&all);
  return FERRY_OK;
}

// Only binding sees through views and macros. A statement that cannot be bound alone may use one.
static ferry_status needs_one_thread(sql_session *session, const char *text, bool *needs,
                                     ferry_error *error) {
  ferry_token first = sql_token_at(text);
  if (ferry_is_any_word(first, "SET RESET PRAGMA BEGIN START COMMIT END ROLLBACK ABORT") &&
      !ferry_is_any_word(ferry_after(first), "VARIABLE")) {
    return FERRY_OK;
  }
  FERRY_TRY(any_is_stateful(session, needs, error));
  if (!*needs || ferry_is_any_word(first, "EXECUTE") || session->names.in_transaction)
    return FERRY_OK;
  db_connection connection = session->host.connection;
  duckdb_v2_statement_iterator_handle statements = NULL;
  duckdb_v2_sql_statement_handle statement = NULL;
  duckdb_v2_schema_handle columns = NULL;
  duckdb_v2_schema_handle parameters = NULL;
  session->host.bound_stateful = false;
  *needs = duckdb_v2_parse_sql(connection, text, &statements, NULL) ||
           duckdb_v2_statement_iterator_next(statements, &statement, NULL) ||
           duckdb_v2_statement_bind(connection, statement, &columns, &parameters, NULL) ||
           session->host.bound_stateful;
  duckdb_v2_schema_destroy(&columns);
  duckdb_v2_schema_destroy(&parameters);
  duckdb_v2_sql_statement_destroy(&statement);
  duckdb_v2_statement_iterator_destroy(&statements);
  return FERRY_OK;
}

// Through the other connection, which no failed transaction blocks. It takes a statement, because
// DuckDB starts and stops threads only as one ends.
static ferry_status set_threads(sql_session *session, const char *count, ferry_error *error) {
  char *sql = text_format("SET threads = %s", count);
  ferry_status status = query_run(session->db.writing, sql, NULL, error);
  free(sql);
  return status;
}

static ferry_status execute(sql_session *session, const char *text, bool one_thread,
                            ferry_error *error) {
  text_list threads = {0};
  ferry_status status = one_thread ? FERRY_OK : needs_one_thread(session, text, &one_thread, error);
  if (status == FERRY_OK && one_thread) {
    status = query_run(session->db.writing, "SELECT current_setting('threads')::VARCHAR", &threads,
                       error);
  }
  if (threads.count > 0) status = set_threads(session, "1", error);
  db_result result = NULL;
  session->host.has_failure = false;
  monitor_start(session->host.connection, "running");
  if (status == FERRY_OK) status = query_start(session->host.connection, text, &result, error);
  if (status == FERRY_OK) status = sql_print(&session->printer, &result, error);
  duckdb_v2_result_destroy(&result);
  monitor_stop();

  // DuckDB passes on a function's message, but not its trace.
  const ferry_error *failure = &session->host.failure;
  if (status != FERRY_OK && session->host.has_failure && strstr(error->message, failure->message)) {
    *error = *failure;
  }
  ferry_error later;
  ferry_status ended = duck_v2_end_statement(&session->host, status == FERRY_OK ? error : &later);
  if (threads.count > 0) {
    // No statement starts while the flag of Ctrl-C is up.
    bool was_interrupted = interrupted();
    ferry_cancel_set(interrupt_flag(), false);
    set_threads(session, threads.items[0], &later);
    if (was_interrupted) ferry_cancel_set(interrupt_flag(), true);
  }
  text_list_free(&threads);
  return status != FERRY_OK ? status : ended;
}

// The index in `prepared` of the statement that `name` stands for, or the count.
static size_t find_prepared(const sql_session *session, const char *name) {
  size_t at = 0;
  while (at < session->prepared.count && strcmp(session->prepared.items[at], name) != 0) at += 2;
  return at < session->prepared.count ? at + 1 : at;
}

static ferry_status run_rewritten(sql_session *session, const char *statement, ferry_error *error) {
  char *rewritten = sql_rewrite(&session->names, statement);
  sql_copy copy;
  char *text = sql_copy_begin(&copy, rewritten);
  bool one_thread = sql_aggregates_sorted_rows(&session->names, statement);
  ferry_status status = sql_copy_end(&copy, execute(session, text, one_thread, error), error);
  free(rewritten);
  free(text);
  return status;
}

// A prepared plan would keep a function's old code, settings and timestamp, so it is made anew.
static ferry_status run_tracking_plans(sql_session *session, const char *statement,
                                       ferry_error *error) {
  ferry_token first = sql_token_at(statement);
  ferry_token second = ferry_after(first);
  if (!ferry_is_any_word(first, "PREPARE EXECUTE DEALLOCATE")) {
    return run_rewritten(session, statement, error);
  }
  if (ferry_is_any_word(second, "PREPARE")) second = ferry_after(second);
  char *name = sql_token_name(second, true);
  text_list *prepared = &session->prepared;
  size_t at = find_prepared(session, name);
  ferry_status status = FERRY_OK;
  if (ferry_is_any_word(first, "EXECUTE") && at < prepared->count && *prepared->items[at] != '\0' &&
      host_has_calls(&session->host.host)) {
    status = run_rewritten(session, prepared->items[at], error);
  }
  if (status == FERRY_OK) status = run_rewritten(session, statement, error);
  if (status == FERRY_OK && !ferry_is_any_word(first, "EXECUTE")) {
    if (at == prepared->count) {
      text_list_add(prepared, text_format("%s", name));
      text_list_add(prepared, NULL);
      at++;
    }
    free(prepared->items[at]);
    prepared->items[at] = text_format("%s", ferry_is_any_word(first, "PREPARE") ? statement : "");
  }
  free(name);
  return status;
}

static ferry_status run_in_duckdb(sql_session *session, const char *statement, ferry_error *error) {
  // Nothing may stand between a failed transaction and its end.
  if (!ferry_is_any_word(sql_token_at(statement), "COMMIT END ROLLBACK ABORT")) {
    FERRY_TRY(sql_names_update(&session->names, error));
  }
  FERRY_TRY(sql_refuse_lateral_view(&session->names, statement, error));
  ferry_status status = run_tracking_plans(session, statement, error);
  sql_names_observe(&session->names, statement, status == FERRY_OK);
  return status;
}

static ferry_status parse_in_place(const char *text, size_t line, size_t column,
                                   ferry_statement **out, ferry_error *error) {
  ferry_status status = ferry_statement_parse(text, NULL, out, error);
  if (status != FERRY_SYNTAX) return status;
  // Again with blanks in place of what precedes it, so that the error points into the script.
  char *padded = text_format("%*s%s", (int)(line - 1 + column), "", text);
  memset(padded, '\n', line - 1);
  status = ferry_statement_parse(padded, NULL, out, error);
  free(padded);
  return status;
}

// DROP FUNCTION is also DuckDB's way to drop a macro.
static ferry_status drops_macro(sql_session *session, const ferry_statement_info *info, bool *drops,
                                ferry_error *error) {
  if (info->verb != FERRY_DROP_FUNCTION) return FERRY_OK;
  FERRY_TRY(sql_names_update(&session->names, error));
  if (sql_names_find(&session->names, info->name) != NULL) return FERRY_OK;
  return sql_names_is_macro(&session->names, info->name, drops, error);
}

static ferry_status run_own(sql_session *session, const char *text,
                            const ferry_statement *statement, ferry_error *error) {
  const ferry_statement_info *info = ferry_statement_inspect(statement);
  bool is_duckdbs = false;
  FERRY_TRY(drops_macro(session, info, &is_duckdbs, error));
  if (is_duckdbs) return run_in_duckdb(session, text, error);
  if (info->columns == NULL) {
    FERRY_TRY(ferry_catalog_execute(session->host.host.catalog, statement, NULL, NULL, error));
    // It has taken effect. If DuckDB cannot be told now, the next query tries again.
    if (sql_names_update(&session->names, error) == FERRY_OK &&
        info->verb == FERRY_CREATE_FUNCTION) {
      sql_names_announce(&session->names, info->name);
    }
    return FERRY_OK;
  }
  ferry_bytes call = {0};
  ferry_bytes_text(&call, "FROM system.main.ferry(");
  ferry_bytes_quoted(&call, text, '\'');
  ferry_bytes_text(&call, ")");
  char *query = text_take(&call);
  ferry_status status = execute(session, query, false, error);
  free(query);
  return status;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

ferry_status sql_session_run(sql_session *session, const char *text, size_t line, size_t column,
                             ferry_error *error) {
  double start = seconds_now();
  function_session()->query_micros = session->host.query_micros = host_now_micros();
  ferry_statement *statement = NULL;
  ferry_status status = FERRY_OK;
  if (!ferry_statement_recognize(text, NULL)) {
    status = run_in_duckdb(session, text, error);
    if (status != FERRY_OK) sql_point_to_hive(text, error);
  } else if ((status = parse_in_place(text, line, column, &statement, error)) == FERRY_OK) {
    status = run_own(session, text, statement, error);
  }
  ferry_statement_release(statement);
  if (status != FERRY_OK && interrupted())
    status = ferry_fail(error, FERRY_CANCELLED, "interrupted");
  if (session->timer) fprintf(stderr, "Time: %.6f s\n", seconds_now() - start);
  return status;
}
