// ferry_scan, which tables.h describes.
#include <stdlib.h>

#include "cli/database/table_call.h"

enum { WANTED, SPLIT, ARGUMENT_COUNT };

// The function, bound to some of its columns.
typedef struct projection {
  ferry_builder *wanted;
  const ferry_column *wanted_column;
  table_call bound;
} projection;

typedef struct scan_site {
  table_site site;
  ferry_type *types[ARGUMENT_COUNT];
  int32_t splits;
  projection whole;
} scan_site;

typedef struct shared_scan {
  projection narrow;
  const projection *used;
  _Atomic int64_t claimed;
  _Atomic int64_t finished;
} shared_scan;

typedef struct thread_scan {
  table_run run;
  int32_t split;
  bool has_split;
  bool is_fed;
  bool gave_rows;  // Since it was last fed.
  ferry_column columns[1 + ARGUMENT_COUNT];
} thread_scan;

static ferry_status project(projection *made, const scan_site *scan, ferry_value wanted,
                            duckdb_v2_context_handle context, ferry_error *error) {
  FERRY_TRY(ferry_builder_create(scan->types[WANTED], NULL, &made->wanted, error));
  FERRY_TRY(ferry_builder_append(made->wanted, &wanted, error));
  made->wanted_column = ferry_builder_column(made->wanted);
  return table_call_bind(&made->bound, &scan->site, context, scan->types, ARGUMENT_COUNT,
                         made->wanted_column, error);
}

static void free_projection(projection *made) {
  table_call_free(&made->bound);
  ferry_builder_close(made->wanted);
}

static void free_site(void *data) {
  scan_site *scan = data;
  free_projection(&scan->whole);
  for (size_t i = 0; i < ARGUMENT_COUNT; i++) ferry_type_release(scan->types[i]);
  table_site_free(&scan->site);
  free(scan);
}

static ferry_status read_site(scan_site *scan, duckdb_v2_function_bind_info_handle info,
                              duckdb_v2_context_handle context, ferry_error *error) {
  FERRY_TRY(table_site_read(&scan->site, info, context, error));
  duckdb_v2_value_handle splits = NULL;
  FERRY_TRY(DB(function_bind_get_arg_value, info, 2, &splits));
  ferry_status status = DB(value_get_int, splits, &scan->splits);
  duckdb_v2_value_destroy(&splits);
  FERRY_TRY(status);
  if (scan->splits < 0) return ferry_fail(error, FERRY_INVALID, "the count of splits is negative");
  FERRY_TRY(ferry_type_parse("INTEGER[]", NULL, &scan->types[WANTED], error));
  FERRY_TRY(ferry_type_parse("INTEGER", NULL, &scan->types[SPLIT], error));
  return project(&scan->whole, scan, (ferry_value){.is_null = true}, context, error);
}

static void bind(duckdb_v2_function_bind_info_handle info,
                 duckdb_v2_table_function_bind_info_handle result, duckdb_v2_context_handle context,
                 fault_slot fault) {
  scan_site *scan = allocate(1, sizeof *scan);
  duckdb_v2_function_bind_set_bind_data(info, &(duckdb_v2_opaque){scan, free_site, NULL}, fault);
  ferry_error error;
  ferry_status status = read_site(scan, info, context, &error);
  if (status == FERRY_OK) status = table_call_declare(&scan->whole.bound, context, result, &error);
  // Without an estimate DuckDB takes it for one row, and builds a join's hash table from it.
  enum { ROWS_A_SPLIT = 100000 };
  duckdb_v2_table_function_bind_set_cardinality(result, (idx_t)scan->splits * ROWS_A_SPLIT, false,
                                                NULL);
  table_report(status, &error, fault);
}

static void free_shared(void *data) {
  free_projection(&((shared_scan *)data)->narrow);
  free(data);
}

static ferry_status choose_columns(shared_scan *shared, const scan_site *scan,
                                   duckdb_v2_table_function_init_global_info_handle info,
                                   duckdb_v2_context_handle context, ferry_error *error) {
  idx_t count = 0;
  FERRY_TRY(DB(table_function_init_global_get_column_count, info, &count));
  const ferry_type *all = ferry_call_signature(scan->whole.bound.call)->result;
  bool is_whole = count == ferry_type_inspect(all)->child_count;
  ferry_value *numbers = allocate(count + 1, sizeof *numbers);
  for (idx_t i = 0; i < count; i++) {
    idx_t column = 0;
    duckdb_v2_table_function_init_global_get_column_index(info, i, &column, NULL);
    numbers[i].integer = (int64_t)column;
    is_whole = is_whole && column == i;
  }
  shared->used = is_whole ? &scan->whole : &shared->narrow;
  ferry_value wanted = {.items = {numbers, (int64_t)count}};
  ferry_status status =
      is_whole ? FERRY_OK : project(&shared->narrow, scan, wanted, context, error);
  free(numbers);
  FERRY_TRY(status);
  const ferry_type *given = ferry_call_signature(shared->used->bound.call)->result;
  if (ferry_type_inspect(given)->child_count == count) return FERRY_OK;
  return ferry_fail(error, FERRY_MISMATCH, "%s gave other columns than the wanted ones",
                    scan->site.name);
}

static void start(duckdb_v2_table_function_init_global_info_handle info,
                  duckdb_v2_context_handle context, fault_slot fault) {
  scan_site *scan = NULL;
  if (duckdb_v2_table_function_init_global_get_bind_data(info, (void **)&scan, fault)) return;
  shared_scan *shared = allocate(1, sizeof *shared);
  duckdb_v2_table_function_init_global_set_global_state(
      info, &(duckdb_v2_opaque){shared, free_shared, NULL}, fault);
  duckdb_v2_table_function_init_global_set_max_threads(info, scan->splits > 1 ? scan->splits : 1,
                                                       fault);
  ferry_error error;
  table_report(choose_columns(shared, scan, info, context, &error), &error, fault);
}

static void free_thread(void *data) {
  table_run_close(&((thread_scan *)data)->run, NULL);
  free(data);
}

static void start_thread(duckdb_v2_table_function_init_local_info_handle info,
                         duckdb_v2_context_handle context, fault_slot fault) {
  (void)context;
  duckdb_v2_table_function_init_local_set_local_state(
      info, &(duckdb_v2_opaque){allocate(1, sizeof(thread_scan)), free_thread, NULL}, fault);
}

static ferry_status feed(thread_scan *mine, const scan_site *scan, const projection *used,
                         ferry_error *error) {
  if (mine->run.table == NULL) FERRY_TRY(table_run_open(&mine->run, &used->bound, error));
  mine->columns[0] = *scan->site.spec_column;
  mine->columns[1 + WANTED] = *used->wanted_column;
  mine->columns[1 + SPLIT] = (ferry_column){.layout = FERRY_LAYOUT_FIXED,
                                            .width = sizeof mine->split,
                                            .length = 1,
                                            .values = &mine->split};
  mine->is_fed = true;
  mine->gave_rows = false;
  return ferry_table_feed(mine->run.table, &(ferry_batch){1, mine->columns, 1 + ARGUMENT_COUNT, 0},
                          error);
}

static ferry_status read_rows(duckdb_v2_table_function_exec_info_handle info,
                              duckdb_v2_context_handle context, ferry_error *error) {
  scan_site *scan = NULL;
  shared_scan *shared = NULL;
  thread_scan *mine = NULL;
  FERRY_TRY(DB(table_function_exec_get_bind_data, info, (void **)&scan));
  FERRY_TRY(DB(table_function_exec_get_global_state, info, (void **)&shared));
  FERRY_TRY(DB(table_function_exec_get_local_state, info, (void **)&mine));
  for (int64_t count = 0; count == 0;) {
    if (!mine->has_split) {
      int64_t split = shared->claimed++;
      if (split >= scan->splits) return table_run_close(&mine->run, error);
      mine->split = (int32_t)split;
      mine->has_split = true;
    }
    if (!mine->is_fed) FERRY_TRY(feed(mine, scan, shared->used, error));
    FERRY_TRY(table_run_next(&mine->run, &shared->used->bound, info, context, &count, error));
    mine->is_fed = count > 0;
    mine->gave_rows = mine->gave_rows || count > 0;
    mine->has_split = mine->gave_rows;
    if (!mine->has_split) shared->finished++;
  }
  return FERRY_OK;
}

// The function's one row of input is a split, which is no row to the user.
static void forget_row(ferry_error *error) {
  static const char ROW[] = ": row 0";
  char *at = error->row == 0 ? strstr(error->message, ROW) : NULL;
  if (at != NULL) memmove(at, at + strlen(ROW), strlen(at + strlen(ROW)) + 1);
  error->row = -1;
}

static void give_rows(duckdb_v2_table_function_exec_info_handle info,
                      duckdb_v2_context_handle context, fault_slot fault) {
  ferry_error error;
  ferry_status status = read_rows(info, context, &error);
  if (status != FERRY_OK) forget_row(&error);
  table_report(status, &error, fault);
}

static void give_number(duckdb_v2_table_function_partition_data_info_handle info,
                        duckdb_v2_context_handle context, fault_slot fault) {
  (void)context;
  thread_scan *mine = NULL;
  if (duckdb_v2_table_function_partition_data_get_local_state(info, (void **)&mine, fault)) return;
  duckdb_v2_table_function_partition_data_set_batch_index(info, mine->split, fault);
}

static void give_progress(duckdb_v2_table_function_progress_info_handle info,
                          duckdb_v2_context_handle context, fault_slot fault) {
  (void)context;
  scan_site *scan = NULL;
  shared_scan *shared = NULL;
  duckdb_v2_table_function_progress_get_bind_data(info, (void **)&scan, NULL);
  duckdb_v2_table_function_progress_get_global_state(info, (void **)&shared, NULL);
  if (shared == NULL || scan->splits == 0) return;
  duckdb_v2_table_function_progress_set_progress(info, (double)shared->finished / scan->splits,
                                                 fault);
}

static ferry_status define(database *db, duckdb_v2_table_function_handle function,
                           ferry_error *error) {
  FERRY_TRY(DB(table_function_set_bind_callback, function, bind));
  FERRY_TRY(DB(table_function_set_init_global_callback, function, start));
  FERRY_TRY(DB(table_function_set_init_local_callback, function, start_thread));
  FERRY_TRY(DB(table_function_set_exec_callback, function, give_rows));
  FERRY_TRY(DB(table_function_set_partition_data_callback, function, give_number));
  FERRY_TRY(DB(table_function_set_progress_callback, function, give_progress));
  FERRY_TRY(DB(table_function_set_projection_pushdown, function, true));
  return table_register(db, function, "ferry_scan", DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER, error);
}

ferry_status table_scan_register(database *db, ferry_error *error) {
  duckdb_v2_table_function_handle function = NULL;
  FERRY_TRY(DB(table_function_create, factory_of(db->reading), &function));
  ferry_status status = define(db, function, error);
  duckdb_v2_table_function_destroy(&function);
  return status;
}
