#include "cli/database/table_call.h"

#include <stdlib.h>

#include "cli/function.h"
#include "cli/interrupt.h"

static db_factory factory_in(duckdb_v2_context_handle context) {
  db_factory factory = NULL;
  duckdb_v2_context_get_factory(context, &factory, NULL);
  return factory;
}

static ferry_status add_parameter(database *db, duckdb_v2_function_signature_handle signature,
                                  const char *name, DUCKDB_V2_LOGICAL_TYPE_ID id,
                                  ferry_error *error) {
  db_type type = NULL;
  FERRY_TRY(DB(factory_create_type_from_id, factory_of(db->reading), id, NULL, NULL, 0, &type));
  ferry_status status = DB(function_signature_add_parameter, signature, DUCK_STR(name), type, NULL,
                           DUCKDB_V2_FUNCTION_PARAMETER_KIND_POSITIONAL_ONLY);
  duckdb_v2_logical_type_destroy(&type);
  return status;
}

ferry_status table_register(database *db, duckdb_v2_table_function_handle function,
                            const char *name, DUCKDB_V2_LOGICAL_TYPE_ID last, ferry_error *error) {
  duckdb_v2_function_signature_handle signature = NULL;
  duckdb_v2_opaque data = {db, NULL, NULL};
  FERRY_TRY(DB(table_function_set_name, function, DUCK_STR(name)));
  FERRY_TRY(DB(table_function_set_user_data, function, &data));
  FERRY_TRY(DB(table_function_get_signature, function, &signature));
  FERRY_TRY(add_parameter(db, signature, "name", DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR, error));
  FERRY_TRY(add_parameter(db, signature, "spec", DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR, error));
  FERRY_TRY(add_parameter(db, signature, "input", last, error));
  return DB(connection_register_table_function, db->reading, function);
}

void table_report(ferry_status status, const ferry_error *error, fault_slot fault) {
  if (status == FERRY_OK) return;
  if (status != FERRY_CANCELLED) database_keep_cause(error);
  duckdb_v2_error_info_set_code(*fault, status == FERRY_CANCELLED
                                            ? DUCKDB_V2_ERROR_RUNTIME_INTERRUPT
                                            : DUCKDB_V2_ERROR_QUERY_EXECUTOR);
  duckdb_v2_error_info_set_text(*fault, DUCK_STR(error->message));
}

ferry_status table_text_argument(duckdb_v2_function_bind_info_handle info, size_t index, char **out,
                                 ferry_error *error) {
  duckdb_v2_value_handle value = NULL;
  duckdb_v2_str text = {0};
  FERRY_TRY(DB(function_bind_get_arg_value, info, index, &value));
  ferry_status status = DB(value_get_varchar, value, &text);
  *out = text_format("%.*s", (int)text.len, text.len > 0 ? text.ptr : "");
  duckdb_v2_value_destroy(&value);
  return status;
}

ferry_status table_site_read(table_site *site, duckdb_v2_function_bind_info_handle info,
                             duckdb_v2_context_handle context, ferry_error *error) {
  FERRY_TRY(DB(function_bind_get_user_data, info, (void **)&site->db));
  duck_v2_read_time_zone(context, site->time_zone, sizeof site->time_zone);
  FERRY_TRY(table_text_argument(info, 0, &site->name, error));
  FERRY_TRY(ferry_type_parse("VARCHAR", NULL, &site->spec_type, error));
  FERRY_TRY(ferry_builder_create(site->spec_type, NULL, &site->spec, error));
  char *spec = NULL;
  ferry_status status = table_text_argument(info, 1, &spec, error);
  if (status == FERRY_OK) {
    ferry_value value = {.bytes = {spec, (int64_t)strlen(spec)}};
    status = ferry_builder_append(site->spec, &value, error);
  }
  free(spec);
  if (status == FERRY_OK) site->spec_column = ferry_builder_column(site->spec);
  return status;
}

void table_site_free(table_site *site) {
  free(site->name);
  ferry_builder_close(site->spec);
  ferry_type_release(site->spec_type);
}

static ferry_status bind_to_duckdbs_types(table_call *bound, const table_site *site,
                                          ferry_bind_options options, ferry_error *error) {
  FERRY_TRY(tables_bind(site->db, site->name, &options, &bound->call, error));
  const ferry_type *result = ferry_call_signature(bound->call)->result;
  ferry_type *nearest = NULL;
  ferry_status status = duck_type_nearest(result, &nearest, error);
  if (status == FERRY_OK && !ferry_type_equal(nearest, result)) {
    ferry_call_release(bound->call);
    bound->call = NULL;
    options.result = nearest;
    status = tables_bind(site->db, site->name, &options, &bound->call, error);
  }
  ferry_type_release(nearest);
  return status;
}

ferry_status table_call_bind(table_call *bound, const table_site *site,
                             duckdb_v2_context_handle context, ferry_type *const *types,
                             size_t count, const ferry_column *constant, ferry_error *error) {
  const ferry_type **arguments = allocate(count + 1, sizeof(ferry_type *));
  const ferry_column **constants = allocate(count + 2, sizeof(ferry_column *));
  arguments[0] = site->spec_type;
  memcpy(arguments + 1, types, count * sizeof(ferry_type *));
  constants[0] = site->spec_column;
  constants[1] = constant;
  ferry_session session = *function_session();
  if (session.time_zone == NULL && *site->time_zone != '\0') session.time_zone = site->time_zone;
  ferry_status status = bind_to_duckdbs_types(
      bound, site,
      FERRY_OPTIONS(ferry_bind_options, .arguments = arguments, .argument_count = count + 1,
                    .constants = constants, .cancel = interrupt_flag(), .session = &session),
      error);
  free(arguments);
  free(constants);
  FERRY_TRY(status);
  return duck_v2_type_from_ferry(factory_in(context), ferry_call_signature(bound->call)->result,
                                 &bound->row_type, error);
}

ferry_status table_call_declare(const table_call *bound, duckdb_v2_context_handle context,
                                duckdb_v2_table_function_bind_info_handle result,
                                ferry_error *error) {
  const ferry_type_parts *row = ferry_type_inspect(ferry_call_signature(bound->call)->result);
  for (size_t i = 0; i < row->child_count; i++) {
    db_type type = NULL;
    FERRY_TRY(duck_v2_type_from_ferry(factory_in(context), row->children[i], &type, error));
    ferry_status status =
        DB(table_function_bind_add_result_column, result, DUCK_STR(row->names[i]), type);
    duckdb_v2_logical_type_destroy(&type);
    FERRY_TRY(status);
  }
  return FERRY_OK;
}

void table_call_free(table_call *bound) {
  ferry_call_release(bound->call);
  duckdb_v2_logical_type_destroy(&bound->row_type);
}

ferry_status table_run_open(table_run *run, const table_call *bound, ferry_error *error) {
  run->writer = duck_writer_create(ferry_call_signature(bound->call)->result);
  if (run->writer == NULL) return ferry_no_memory(error);
  ferry_open_options options = FERRY_OPTIONS(ferry_open_options, .cancel = interrupt_flag());
  return ferry_table_open(bound->call, &options, false, &run->table, error);
}

static ferry_status spread(db_vector rows, int64_t count,
                           duckdb_v2_table_function_exec_info_handle info, ferry_error *error) {
  db_chunk output = NULL;
  idx_t columns = 0;
  FERRY_TRY(DB(table_function_exec_get_output_chunk, info, &output));
  FERRY_TRY(DB(data_chunk_get_vector_count, output, &columns));
  for (size_t i = 0; i < columns; i++) {
    db_vector column = NULL;
    FERRY_TRY(DB(vector_get_child, rows, i, &column));
    FERRY_TRY(DB(vector_set_size, column, count));
    FERRY_TRY(DB(vector_reference, chunk_vector(output, i), column));
  }
  return FERRY_OK;
}

ferry_status table_run_next(table_run *run, const table_call *bound,
                            duckdb_v2_table_function_exec_info_handle info,
                            duckdb_v2_context_handle context, int64_t *count, ferry_error *error) {
  // A STRUCT's rows gather in the writer, so there need be no vector until there are some.
  ferry_output *output = duck_writer_begin(run->writer, NULL, 0, CHUNK_ROWS);
  if (output == NULL) return ferry_no_memory(error);
  int64_t input_rows[CHUNK_ROWS];
  FERRY_TRY(ferry_table_next(run->table, CHUNK_ROWS, output, input_rows, count, error));
  if (*count == 0) return FERRY_OK;
  chunk_free(&run->rows);
  FERRY_TRY(DB(data_chunk_create, factory_in(context), &bound->row_type, 1, &run->rows));
  db_vector rows = chunk_vector(run->rows, 0);
  FERRY_TRY(DB(vector_set_size, rows, *count));
  duck_writer_redirect(run->writer, rows, 0);
  FERRY_TRY(duck_writer_finish(run->writer, error));
  return spread(rows, *count, info, error);
}

ferry_status table_run_close(table_run *run, ferry_error *error) {
  ferry_status status = ferry_table_close(run->table, error);
  duck_writer_free(run->writer);
  chunk_free(&run->rows);
  *run = (table_run){0};
  return status;
}
