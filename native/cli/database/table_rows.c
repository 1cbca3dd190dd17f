// ferry_rows, which tables.h describes.
#include <stdlib.h>

#include "cli/database/monitor.h"
#include "cli/database/table_call.h"
#include "cli/interrupt.h"

typedef struct rows_site {
  table_site site;
  char *query;
  ferry_type **types;  // Of its columns.
  size_t count;
  table_call bound;
} rows_site;

typedef struct rows_run {
  table_run run;
  db_connection connection;
  db_result result;
  db_chunk input;
  duck_reader **readers;
  ferry_column *columns;  // SPEC, and then the query's.
  size_t count;
  int64_t rows_fed;
  bool is_fed;
  bool input_ended;
  _Atomic double fraction;
} rows_run;

static ferry_status connect(const table_site *site, db_connection *out, ferry_error *error) {
  FERRY_TRY(database_connect(site->db, out, error));
  if (*site->time_zone == '\0' || strcmp(site->time_zone, "UTC") == 0) return FERRY_OK;
  ferry_bytes set = {0};
  ferry_bytes_text(&set, "SET TimeZone = ");
  ferry_bytes_quoted(&set, site->time_zone, '\'');
  char *sql = text_take(&set);
  ferry_status status = query_run(*out, sql, NULL, error);
  free(sql);
  return status;
}

static ferry_status read_types(rows_site *rows, duckdb_v2_schema_handle schema,
                               ferry_error *error) {
  idx_t count = 0;
  FERRY_TRY(DB(schema_get_count, schema, &count));
  rows->types = allocate(count, sizeof(ferry_type *));
  rows->count = count;
  for (size_t i = 0; i < count; i++) {
    duckdb_v2_str name;
    db_type type = NULL;
    FERRY_TRY(DB(schema_get_field, schema, i, &name, &type));
    FERRY_TRY(duck_v2_type_to_ferry(type, &rows->types[i], error));
  }
  return FERRY_OK;
}

static ferry_status describe_query(rows_site *rows, ferry_error *error) {
  db_connection connection = NULL;
  duckdb_v2_statement_iterator_handle statements = NULL;
  duckdb_v2_sql_statement_handle statement = NULL;
  duckdb_v2_schema_handle schema = NULL;
  ferry_status status = connect(&rows->site, &connection, error);
  if (status == FERRY_OK) status = DB(parse_sql, connection, rows->query, &statements);
  if (status == FERRY_OK) status = DB(statement_iterator_next, statements, &statement);
  if (status == FERRY_OK) status = DB(statement_bind, connection, statement, &schema, NULL);
  if (status == FERRY_OK) status = read_types(rows, schema, error);
  duckdb_v2_schema_destroy(&schema);
  duckdb_v2_sql_statement_destroy(&statement);
  duckdb_v2_statement_iterator_destroy(&statements);
  database_disconnect(&connection);
  return status;
}

static void free_site(void *data) {
  rows_site *rows = data;
  table_call_free(&rows->bound);
  for (size_t i = 0; i < rows->count; i++) ferry_type_release(rows->types[i]);
  free(rows->types);
  free(rows->query);
  table_site_free(&rows->site);
  free(rows);
}

static ferry_status read_site(rows_site *rows, duckdb_v2_function_bind_info_handle info,
                              duckdb_v2_context_handle context, ferry_error *error) {
  FERRY_TRY(table_site_read(&rows->site, info, context, error));
  FERRY_TRY(table_text_argument(info, 2, &rows->query, error));
  FERRY_TRY(describe_query(rows, error));
  return table_call_bind(&rows->bound, &rows->site, context, rows->types, rows->count, NULL, error);
}

static void bind(duckdb_v2_function_bind_info_handle info,
                 duckdb_v2_table_function_bind_info_handle result, duckdb_v2_context_handle context,
                 fault_slot fault) {
  rows_site *rows = allocate(1, sizeof *rows);
  duckdb_v2_function_bind_set_bind_data(info, &(duckdb_v2_opaque){rows, free_site, NULL}, fault);
  ferry_error error;
  ferry_status status = read_site(rows, info, context, &error);
  if (status == FERRY_OK) status = table_call_declare(&rows->bound, context, result, &error);
  // Without an estimate DuckDB takes it for one row, and builds a join's hash table from it.
  enum { UNKNOWN_ROWS = 1000000 };
  duckdb_v2_table_function_bind_set_cardinality(result, UNKNOWN_ROWS, false, NULL);
  table_report(status, &error, fault);
}

static void free_run(void *data) {
  rows_run *running = data;
  table_run_close(&running->run, NULL);
  chunk_free(&running->input);
  query_close(&running->result);
  database_disconnect(&running->connection);
  for (size_t i = 0; i < running->count; i++) duck_reader_free(running->readers[i]);
  free(running->readers);
  free(running->columns);
  free(running);
}

static void start(duckdb_v2_table_function_init_global_info_handle info,
                  duckdb_v2_context_handle context, fault_slot fault) {
  (void)context;
  duckdb_v2_table_function_init_global_set_global_state(
      info, &(duckdb_v2_opaque){allocate(1, sizeof(rows_run)), free_run, NULL}, fault);
}

static ferry_status open_run(rows_run *running, const rows_site *rows, ferry_error *error) {
  running->readers = allocate(rows->count, sizeof(duck_reader *));
  running->columns = allocate(rows->count + 1, sizeof *running->columns);
  running->count = rows->count;
  for (size_t i = 0; i < rows->count; i++) {
    running->readers[i] = duck_reader_create(rows->types[i]);
    if (running->readers[i] == NULL) return ferry_no_memory(error);
  }
  FERRY_TRY(connect(&rows->site, &running->connection, error));
  if (monitor_is_on()) FERRY_TRY(query_track_progress(running->connection, error));
  FERRY_TRY(query_start(running->connection, rows->query, &running->result, error));
  return table_run_open(&running->run, &rows->bound, error);
}

// Not query_next, since no signal reaches this connection, and this thread draws no progress.
static ferry_status fetch(rows_run *running, ferry_error *error) {
  chunk_free(&running->input);
  for (;;) {
    DUCKDB_V2_RESULT_STEP_STATUS step;
    if (interrupted()) return fail_interrupted(error);
    FERRY_TRY(DB(result_step, running->result, &running->input, &step));
    running->fraction = query_fraction(running->connection);
    monitor_note(running->fraction, running->rows_fed);
    if (step == DUCKDB_V2_RESULT_STEP_STATUS_CANCELLED) return fail_interrupted(error);
    if (step != DUCKDB_V2_RESULT_STEP_STATUS_WAITING) return FERRY_OK;
    FERRY_TRY(DB(result_wait, running->result));
  }
}

static ferry_status feed(rows_run *running, const rows_site *rows, ferry_error *error) {
  FERRY_TRY(fetch(running, error));
  running->input_ended = running->input == NULL;
  if (running->input_ended) return ferry_table_feed(running->run.table, NULL, error);
  ferry_batch batch = {chunk_size(running->input), running->columns, rows->count + 1,
                       running->rows_fed};
  running->columns[0] = (ferry_column){.layout = FERRY_LAYOUT_CONSTANT,
                                       .length = batch.length,
                                       .child_count = 1,
                                       .children = rows->site.spec_column};
  for (size_t i = 0; i < rows->count; i++) {
    FERRY_TRY(duck_reader_view(running->readers[i], chunk_vector(running->input, i), batch.length,
                               &running->columns[i + 1], error));
  }
  running->rows_fed += batch.length;
  return ferry_table_feed(running->run.table, &batch, error);
}

static ferry_status read_rows(duckdb_v2_table_function_exec_info_handle info,
                              duckdb_v2_context_handle context, ferry_error *error) {
  rows_site *rows = NULL;
  rows_run *running = NULL;
  FERRY_TRY(DB(table_function_exec_get_bind_data, info, (void **)&rows));
  FERRY_TRY(DB(table_function_exec_get_global_state, info, (void **)&running));
  if (running->columns == NULL) FERRY_TRY(open_run(running, rows, error));
  for (int64_t count = 0; count == 0; running->is_fed = count > 0) {
    if (!running->is_fed && running->input_ended) return table_run_close(&running->run, error);
    if (!running->is_fed) FERRY_TRY(feed(running, rows, error));
    FERRY_TRY(table_run_next(&running->run, &rows->bound, info, context, &count, error));
  }
  return FERRY_OK;
}

static void give_rows(duckdb_v2_table_function_exec_info_handle info,
                      duckdb_v2_context_handle context, fault_slot fault) {
  ferry_error error;
  table_report(read_rows(info, context, &error), &error, fault);
}

static void give_progress(duckdb_v2_table_function_progress_info_handle info,
                          duckdb_v2_context_handle context, fault_slot fault) {
  (void)context;
  rows_run *running = NULL;
  duckdb_v2_table_function_progress_get_global_state(info, (void **)&running, NULL);
  if (running != NULL)
    duckdb_v2_table_function_progress_set_progress(info, running->fraction, fault);
}

static ferry_status define(database *db, duckdb_v2_table_function_handle function,
                           ferry_error *error) {
  FERRY_TRY(DB(table_function_set_bind_callback, function, bind));
  FERRY_TRY(DB(table_function_set_init_global_callback, function, start));
  FERRY_TRY(DB(table_function_set_exec_callback, function, give_rows));
  FERRY_TRY(DB(table_function_set_progress_callback, function, give_progress));
  return table_register(db, function, "ferry_rows", DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR, error);
}

ferry_status table_rows_register(database *db, ferry_error *error) {
  duckdb_v2_table_function_handle function = NULL;
  FERRY_TRY(DB(table_function_create, factory_of(db->reading), &function));
  ferry_status status = define(db, function, error);
  duckdb_v2_table_function_destroy(&function);
  return status;
}
