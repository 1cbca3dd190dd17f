#include "duckdb/v2/binding.h"

#include <stdlib.h>

#include "base/error.h"

typedef struct binding {
  const duck_v2_function *function;
  duckdb_v2_factory_handle factory;
  char time_zone[64];
  size_t count;
  ferry_type **types;
  bool *constants;
  duckdb_v2_value_handle *values;
  duckdb_v2_data_chunk_handle *chunks;
  bool unresolved;  // An argument is a prepared statement's parameter.
} binding;

void duck_v2_raise(duck_v2_host *host, const ferry_error *error, DUCKDB_V2_ERROR code,
                   error_slot slot) {
  if (!atomic_exchange(&host->has_failure, true)) host->failure = *error;
  duckdb_v2_error_info_set_code(*slot, code);
  duckdb_v2_error_info_set_text(*slot, DUCK_STR(error->message));
}

static duck_v2_host *host_of(const host_call *call) { return (duck_v2_host *)call->host; }

void duck_v2_report(const host_call *call, ferry_status status, const ferry_error *error,
                    error_slot slot) {
  if (status == FERRY_OK) return;
  // TRY() swallows invalid input, which a timeout or a full heap is not.
  bool is_of_row = status == FERRY_THROWN || status == FERRY_BAD_VALUE || status == FERRY_INVALID;
  duck_v2_raise(host_of(call), error,
                is_of_row ? DUCKDB_V2_ERROR_INPUT_INVALID : DUCKDB_V2_ERROR_QUERY_EXECUTOR, slot);
}

static ferry_status in_argument(const char *name, size_t index, ferry_status status,
                                ferry_error *error) {
  if (status == FERRY_OK) return FERRY_OK;
  return ferry_fail(error, status, "%s, argument %zu: %s", name, index + 1, error->message);
}

static ferry_status make_vector(duckdb_v2_factory_handle factory, const ferry_type *type,
                                duckdb_v2_data_chunk_handle *chunk, ferry_error *error) {
  duckdb_v2_logical_type_handle theirs = NULL;
  duckdb_v2_error_info_handle info = NULL;
  FERRY_TRY(duck_v2_type_from_ferry(factory, type, &theirs, error));
  DUCKDB_V2_ERROR code = duckdb_v2_data_chunk_create(factory, &theirs, 1, chunk, &info);
  duckdb_v2_logical_type_destroy(&theirs);
  return duck_v2_check(code, &info, error);
}

static ferry_status constant_vector(void *context, size_t index, const ferry_type *type,
                                    duck_vector *out, ferry_error *error) {
  binding *c = context;
  duckdb_v2_data_chunk_destroy(&c->chunks[index]);
  FERRY_TRY(make_vector(c->factory, type, &c->chunks[index], error));
  duckdb_v2_error_info_handle info = NULL;
  duckdb_v2_vector_handle vector = NULL;
  duckdb_v2_logical_type_handle target = NULL;
  duckdb_v2_value_handle cast = NULL;
  DUCKDB_V2_ERROR code = duckdb_v2_data_chunk_get_vector(c->chunks[index], 0, &vector, &info);
  if (!code) code = duckdb_v2_vector_get_logical_type(vector, &target, &info);
  if (!code) code = duckdb_v2_value_cast(c->factory, c->values[index], target, &cast, &info);
  if (!code) code = duckdb_v2_vector_set_size(vector, 1, &info);
  if (!code) code = duckdb_v2_vector_set_value(vector, 0, cast, &info);
  duckdb_v2_value_destroy(&cast);
  duckdb_v2_logical_type_destroy(&target);
  *out = vector;
  return in_argument(c->function->name, index, duck_v2_check(code, &info, error), error);
}

static ferry_status read_argument(binding *c, duckdb_v2_function_bind_info_handle bind,
                                  size_t index, ferry_error *error) {
  DUCKDB_V2_ERROR code =
      duckdb_v2_function_bind_get_arg_value(bind, index, &c->values[index], NULL);
  c->constants[index] = code == DUCKDB_V2_ERROR_NONE;
  c->unresolved = code == DUCKDB_V2_ERROR_QUERY_PARAMETER_NOT_RESOLVED;
  if (c->unresolved) return ferry_fail(error, FERRY_MISMATCH, "a parameter has no value yet");
  duckdb_v2_error_info_handle info = NULL;
  duckdb_v2_logical_type_handle type = NULL;
  FERRY_TRY(
      duck_v2_check(duckdb_v2_function_bind_get_arg_type(bind, index, &type, &info), &info, error));
  ferry_status status = duck_v2_type_to_ferry(type, &c->types[index], error);
  duckdb_v2_logical_type_destroy(&type);
  return status;
}

// For each argument that needs a cast: in a call its type, and in an instance a vector of that.
typedef struct casts {
  int form;  // Of a call.
  size_t count;
  union {
    duckdb_v2_logical_type_handle type;
    duckdb_v2_data_chunk_handle chunk;
  } items[];
} casts;

static casts *make_casts(size_t count) {
  casts *all = calloc(1, sizeof *all + count * sizeof *all->items);
  if (all != NULL) all->count = count;
  return all;
}

static void free_cast_types(void *pointer) {
  casts *all = pointer;
  for (size_t i = 0; i < all->count; i++) duckdb_v2_logical_type_destroy(&all->items[i].type);
  free(all);
}

// Now, because making a type while the query runs would wait for the query's own connection.
static ferry_status make_cast_types(const binding *c, host_call *call, ferry_error *error) {
  casts *all = make_casts(c->count);
  call->engine = (host_attachment){all, free_cast_types};
  if (all == NULL) return ferry_no_memory(error);
  all->form = c->function->form;
  for (size_t i = 0; i < c->count; i++) {
    if (!call->needs_cast[i]) continue;
    FERRY_TRY(duck_v2_type_from_ferry(c->factory, call->signature->parameters[i],
                                      &all->items[i].type, error));
  }
  return FERRY_OK;
}

static ferry_status open_call(binding *c, duckdb_v2_function_bind_info_handle bind, host_call **out,
                              ferry_error *error) {
  const duck_v2_function *function = c->function;
  if (!c->types || !c->constants || !c->values || !c->chunks) return ferry_no_memory(error);
  for (size_t i = 0; i < c->count; i++) {
    FERRY_TRY(in_argument(function->name, i, read_argument(c, bind, i, error), error));
  }
  ferry_session session = FERRY_OPTIONS(ferry_session, .query_micros = function->host->query_micros,
                                        .time_zone = *c->time_zone != '\0' ? c->time_zone : NULL);
  int form = function->form == DUCK_ROWS ? 0 : function->form;
  host_arguments arguments = {.count = c->count,
                              .types = (const ferry_type *const *)c->types,
                              .constants = c->constants,
                              .context = c,
                              .can_cast = true,
                              .options = {.session = &session,
                                          .windowed = form & DUCK_OVER,
                                          .distinct = form & DUCK_DISTINCT,
                                          .all_columns = form & DUCK_STAR}};
  FERRY_TRY(duck_call_open(&function->host->host, function->name, arguments, constant_vector, out,
                           error));
  FERRY_TRY(make_cast_types(c, *out, error));
  const ferry_definition_info *info = (*out)->info;
  if (info->volatility == FERRY_STATEFUL) function->host->bound_stateful = true;
  if (function->traits.aggregate == (info->kind == FERRY_KIND_AGGREGATE) &&
      (function->form != DUCK_ROWS || info->kind == FERRY_KIND_TABLE) &&
      (!function->traits.deterministic || info->volatility == FERRY_DETERMINISTIC)) {
    return FERRY_OK;
  }
  return ferry_fail(error, FERRY_MISMATCH,
                    "%s has changed its kind or volatility since this view or macro was created; "
                    "create that again",
                    function->name);
}

host_call *duck_v2_bind(duckdb_v2_function_bind_info_handle info, duckdb_v2_context_handle context,
                        duckdb_v2_logical_type_handle *type, duckdb_v2_error_info_handle *slot) {
  void *function = NULL;
  idx_t fixed = 0;
  idx_t variadic = 0;
  duckdb_v2_function_bind_get_user_data(info, &function, NULL);
  duckdb_v2_function_bind_get_arg_count(info, &fixed, &variadic, NULL, NULL, NULL);
  size_t count = fixed + variadic;
  binding c = {.function = function,
               .count = count,
               .types = calloc(count + 1, sizeof(ferry_type *)),
               .constants = calloc(count + 1, sizeof(bool)),
               .values = calloc(count + 1, sizeof(duckdb_v2_value_handle)),
               .chunks = calloc(count + 1, sizeof(duckdb_v2_data_chunk_handle))};
  duckdb_v2_context_get_factory(context, &c.factory, NULL);
  duck_v2_read_time_zone(context, c.time_zone, sizeof c.time_zone);
  host_call *call = NULL;
  ferry_error error;
  ferry_status status = open_call(&c, info, &call, &error);
  if (status == FERRY_OK && type != NULL) {
    ferry_type *results = NULL;
    status = duck_type_of_results(call->signature->result, call->info->kind, &results, &error);
    if (status == FERRY_OK) status = duck_v2_type_from_ferry(c.factory, results, type, &error);
    ferry_type_release(results);
  }
  for (size_t i = 0; c.types && c.values && c.chunks && i < count; i++) {
    ferry_type_release(c.types[i]);
    duckdb_v2_value_destroy(&c.values[i]);
    duckdb_v2_data_chunk_destroy(&c.chunks[i]);
  }
  free(c.types);
  free(c.constants);
  free(c.values);
  free(c.chunks);
  if (status == FERRY_OK) return call;
  host_call_release(call);
  // Told this, DuckDB binds again once the parameter has its value.
  duck_v2_raise(
      c.function->host, &error,
      c.unresolved ? DUCKDB_V2_ERROR_QUERY_PARAMETER_NOT_RESOLVED : DUCKDB_V2_ERROR_QUERY_BINDER,
      slot);
  return NULL;
}

bool duck_v2_same_call(void *left, void *right) {
  const host_call *one = left;
  const host_call *other = right;
  return one->definition == other->definition &&
         ((casts *)one->engine.data)->form == ((casts *)other->engine.data)->form;
}

static void free_cast_chunks(void *pointer) {
  casts *all = pointer;
  for (size_t i = 0; i < all->count; i++) duckdb_v2_data_chunk_destroy(&all->items[i].chunk);
  free(all);
}

static ferry_status cast_argument(duck_v2_host *host, duck_chunk *given, size_t index,
                                  ferry_error *error) {
  const casts *types = given->instance->call->engine.data;
  if (given->casts.data == NULL) {
    given->casts = (host_attachment){make_casts(types->count), free_cast_chunks};
    if (given->casts.data == NULL) return ferry_no_memory(error);
  }
  duckdb_v2_data_chunk_handle *chunk = &((casts *)given->casts.data)->items[index].chunk;
  duckdb_v2_error_info_handle info = NULL;
  duckdb_v2_vector_handle target = NULL;
  DUCKDB_V2_ERROR code = DUCKDB_V2_ERROR_NONE;
  if (*chunk == NULL) {
    code = duckdb_v2_data_chunk_create(host->factory, &types->items[index].type, 1, chunk, &info);
  }
  if (!code) code = duckdb_v2_data_chunk_get_vector(*chunk, 0, &target, &info);
  if (!code) {
    code = duckdb_v2_vector_cast(host->factory, given->vectors[index], target,
                                 DUCKDB_V2_CAST_MODE_NORMAL, NULL, NULL, &info);
  }
  given->vectors[index] = target;
  return duck_v2_check(code, &info, error);
}

ferry_status duck_v2_cast_arguments(duck_chunk *chunk, ferry_error *error) {
  const host_call *call = chunk->instance->call;
  for (size_t i = 0; i < call->signature->parameter_count; i++) {
    if (!call->needs_cast[i]) continue;
    FERRY_TRY(
        in_argument(call->info->name, i, cast_argument(host_of(call), chunk, i, error), error));
  }
  return FERRY_OK;
}

ferry_status duck_v2_take_arguments(duck_chunk *chunk,
                                    duckdb_v2_aggregate_function_update_info_handle info,
                                    ferry_error *error) {
  for (size_t i = 0; i < chunk->count; i++) {
    duckdb_v2_vector_handle vector = NULL;
    duckdb_v2_aggregate_function_update_get_arg(info, i, &vector, NULL);
    chunk->vectors[i] = vector;
  }
  return duck_v2_cast_arguments(chunk, error);
}

ferry_status duck_v2_read_finalizing(duckdb_v2_aggregate_function_finalize_info_handle info,
                                     duck_v2_finalizing *out, ferry_error *error) {
  void *call = NULL;
  idx_t count = 0;
  idx_t offset = 0;
  idx_t size = 0;
  duckdb_v2_aggregate_function_finalize_get_bind_data(info, &call, NULL);
  duckdb_v2_aggregate_function_finalize_get_state_count(info, &count, NULL);
  duckdb_v2_aggregate_function_finalize_get_result_offset(info, &offset, NULL);
  *out = (duck_v2_finalizing){.call = call, .count = (int64_t)count, .offset = (int64_t)offset};
  duckdb_v2_aggregate_function_finalize_get_states(info, &out->states, NULL);
  duckdb_v2_aggregate_function_finalize_get_result(info, &out->result, NULL);
  duckdb_v2_vector_get_size(out->result, &size, NULL);
  bool has_room =
      size >= offset + count || !duckdb_v2_vector_set_size(out->result, offset + count, NULL);
  return has_room ? FERRY_OK : ferry_no_memory(error);
}
