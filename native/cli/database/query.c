#include "cli/database/calls.h"
#include "cli/interrupt.h"
#include "cli/progress.h"

ferry_status query_start(db_connection connection, const char *sql, db_result *out,
                         ferry_error *error) {
  *out = NULL;
  duckdb_v2_statement_iterator_handle statements = NULL;
  duckdb_v2_sql_statement_handle statement = NULL;
  ferry_status status = DB(parse_sql, connection, sql, &statements);
  if (status == FERRY_OK) status = DB(statement_iterator_next, statements, &statement);
  if (status == FERRY_OK) status = DB(statement_execute, connection, statement, NULL, NULL, 0, out);
  duckdb_v2_sql_statement_destroy(&statement);
  duckdb_v2_statement_iterator_destroy(&statements);
  // DuckDB forgets an interruption that came between two statements.
  if (status != FERRY_OK || !interrupted()) return status;
  query_close(out);
  return fail_interrupted(error);
}

ferry_status query_track_progress(db_connection connection, ferry_error *error) {
  FERRY_TRY(query_run(connection, "SET enable_progress_bar_print = false", NULL, error));
  return query_run(connection, "SET enable_progress_bar = true", NULL, error);
}

double query_fraction(db_connection connection) {
  double percent = -1;
  duckdb_v2_connection_progress_get(connection, &percent, &(uint64_t){0}, &(uint64_t){0}, NULL);
  return percent / 100;
}

ferry_status query_next(db_connection connection, db_result result, const char *label,
                        int64_t rows_so_far, db_chunk *out, ferry_error *error) {
  for (;;) {
    DUCKDB_V2_RESULT_STEP_STATUS step;
    FERRY_TRY(DB(result_step, result, out, &step));
    if (label != NULL)
      progress_show(label, query_fraction(connection), rows_so_far > 0 ? rows_so_far : -1);
    if (step == DUCKDB_V2_RESULT_STEP_STATUS_CANCELLED) return fail_interrupted(error);
    if (step != DUCKDB_V2_RESULT_STEP_STATUS_WAITING) return FERRY_OK;
    FERRY_TRY(DB(result_wait, result));
  }
}

void query_close(db_result *result) { duckdb_v2_result_destroy(result); }

static ferry_status collect(void *cells, db_chunk chunk, ferry_error *error) {
  idx_t columns = 0;
  FERRY_TRY(DB(data_chunk_get_vector_count, chunk, &columns));
  for (int64_t row = 0; row < chunk_size(chunk); row++) {
    for (size_t column = 0; column < columns; column++) {
      flat_view view;
      FERRY_TRY(vector_view(chunk_vector(chunk, column), &view, error));
      span text = view_has(&view, row) ? view_text(&view, row) : span_of("");
      text_list_add(cells, text_format("%.*s", span_length(text), text.at));
    }
  }
  return FERRY_OK;
}

ferry_status query_stream(db_connection connection, const char *sql, chunk_taker take,
                          void *context, ferry_error *error) {
  db_result result = NULL;
  ferry_status status = query_start(connection, sql, &result, error);
  while (status == FERRY_OK) {
    db_chunk chunk = NULL;
    status = DB(result_fetch_chunk, result, &chunk);
    if (chunk == NULL) break;
    if (take != NULL) status = take(context, chunk, error);
    chunk_free(&chunk);
  }
  query_close(&result);
  return status;
}

ferry_status query_run(db_connection connection, const char *sql, text_list *cells,
                       ferry_error *error) {
  return query_stream(connection, sql, cells != NULL ? collect : NULL, cells, error);
}

ferry_status query_text(database *db, const char *sql, const char **out, ferry_error *error) {
  text_list cells = {0};
  ferry_status status = query_run(db->reading, sql, &cells, error);
  *out = cells.count > 0 ? arena_format("%s", cells.items[0]) : NULL;
  text_list_free(&cells);
  return status;
}

ferry_status query_describe(database *db, const char *sql, text_list *cells, ferry_error *error) {
  sql = arena_format("SELECT column_name, column_type FROM (DESCRIBE %s)", sql);
  return query_run(db->reading, sql, cells, error);
}
