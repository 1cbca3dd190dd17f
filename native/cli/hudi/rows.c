#include "cli/hudi/rows.h"

#include <inttypes.h>
#include <strings.h>

#include "cli/function.h"
#include "cli/input/names.h"
#include "cli/merge/plan.h"

const char *pairs_find(property_list pairs, const char *key) {
  for (size_t i = 0; i < pairs.count; i++) {
    if (strcasecmp(pairs.items[i].key, key) == 0 && *pairs.items[i].value != '\0')
      return pairs.items[i].value;
  }
  return NULL;
}

static hudi_spec spec_of(const hudi_target *table) {
  hudi_spec spec = {0};
  spec_add(&spec, "table", table->folder);
  spec_add(&spec, "batch_id", table->batch_id);
  spec_add_pairs(&spec, "settings", table->sets);
  return spec;
}

// A JSON object has each name once.
static ferry_status check_repeats(property_list sets, ferry_error *error) {
  for (const ferry_property *each = sets.items; each < sets.items + sets.count; each++) {
    const char *first = pairs_find(sets, each->key);
    if (first == NULL || strcmp(first, each->value) == 0) continue;
    return fail_usage(error, "%s=%s and %s=%s disagree", each->key, first, each->key, each->value);
  }
  return FERRY_OK;
}

ferry_status target_describe(hudi_target *table, bool has_jars, ferry_error *error) {
  FERRY_TRY(check_repeats(table->sets, error));
  hudi_spec spec = spec_of(table);
  text_list cells = {0};
  property_list rules = {0};
  ferry_status status = hudi_run_alone(hudi_call("hudi_describe", &spec, NULL), &cells, error);
  for (char **line = cells.items; line < cells.items + cells.count; line += 3) {
    property_list *list = strcmp(line[0], "column") == 0 ? &table->columns
                          : strcmp(line[0], "rule") == 0 ? &rules
                                                         : &table->facts;
    property_list_add(list, arena_format("%s", line[1]), arena_format("%s", line[2]));
  }
  text_list_free(&cells);
  FERRY_TRY(status);
  bool has_key = pairs_find(rules, "primaryKey") != NULL;
  return has_key ? rules_read(rules, has_jars, &table->rules, error) : FERRY_OK;
}

ferry_status target_type_of(const hudi_target *table, database *db, const char *column,
                            const char **out, ferry_error *error) {
  const char *written = pairs_find(table->columns, column);
  *out = NULL;
  return written != NULL ? type_declared(db, column, written, out, error) : FERRY_OK;
}

bool is_stored_as_result(const char *function) {
  return function != NULL && (!is_shipped(function) || is_shipped_as(function, FERRY_COUNTS));
}

// Whether the merge compares the column's values, or computes with them.
static bool is_weighed(const merge_rules *rules, const char *name) {
  const char *function = rules_function_of(rules, name);
  return names_find(&rules->ordering, name) >= 0 ||
         (function != NULL && !is_shipped_as(function, FERRY_PICKS) &&
          !is_shipped_as(function, FERRY_COUNTS));
}

static ferry_status find_known_type(input *in, const hudi_target *table, const input_column *column,
                                    const char **out, ferry_error *error) {
  const char *function = rules_function_of(&table->rules, column->name);
  // Results say nothing of their arguments' type.
  bool is_argument = is_stored_as_result(function);
  if (*out == NULL && column->origin == ORIGIN_TYPED) *out = column->type;
  if (*out == NULL && strcasecmp(column->name, "_hoodie_is_deleted") == 0) *out = "BOOLEAN";
  if (*out == NULL) *out = column->nested_type;
  if (*out == NULL && is_argument && is_shipped(function)) *out = "VARCHAR";
  if (*out != NULL || is_argument) return FERRY_OK;
  return target_type_of(table, &in->db, column->name, out, error);
}

static ferry_status infer_type(const input *in, const merge_rules *rules,
                               const input_column *column, const char **out, ferry_error *error) {
  if (is_weighed(rules, column->name)) return merge_compared_type(in, column, out, error);
  *out = profile_type(in, column, column->origin == ORIGIN_JSON_STRING ? COERCE_TEXT : COERCE_NONE);
  // As numbers, `1.5` and `1.50` would be one key.
  bool has_fraction = strcmp(*out, "DOUBLE") == 0 ||
                      (strstr(*out, "DECIMAL") != NULL && strstr(*out, ",0)") == NULL);
  if (has_fraction && names_find(&rules->keys, column->name) >= 0) *out = "VARCHAR";
  return FERRY_OK;
}

ferry_status rows_choose_types(job *work, const hudi_target *table, const char ***out,
                               ferry_error *error) {
  input *in = &work->in;
  const char **types = *out = arena_allocate(in->names.count, sizeof *types);
  for (size_t i = 0; i < table->types.count; i++) {
    input_column *column = NULL;
    FERRY_TRY(input_find(in, table->types.items[i].key, &column, error));
    const char **type = &types[column - in->columns];
    if (*type != NULL) return fail_usage(error, "--type names %s twice", column->name);
    FERRY_TRY(type_declared(&in->db, "--type", table->types.items[i].value, type, error));
  }
  for (size_t i = 0; i < in->names.count; i++) {
    FERRY_TRY(find_known_type(in, table, &in->columns[i], &types[i], error));
    if (types[i] == NULL && in->columns[i].origin == ORIGIN_JSON_VALUE) types[i] = "VARCHAR";
    if (types[i] == NULL) profile_request(&in->columns[i], PROFILE_WHOLE);
  }
  FERRY_TRY(profile_input(in, error));
  for (size_t i = 0; i < in->names.count; i++) {
    if (types[i] == NULL)
      FERRY_TRY(infer_type(in, &table->rules, &in->columns[i], &types[i], error));
  }
  return FERRY_OK;
}

static ferry_status open_passing(void *state, const void *count, ferry_error *error) {
  (void)error;
  *(size_t *)state = *(const size_t *)count;
  return FERRY_OK;
}

static ferry_status pass_on(void *count, worker *owner, row_batch *batch, ferry_error *error) {
  row_batch *out = NULL;
  FERRY_TRY(worker_prepare(owner, batch, *(size_t *)count, &out, error));
  return worker_emit(owner, error);
}

ferry_status rows_pass(job *work, const hudi_target *table, const char *const *types,
                       ferry_error *error) {
  input *in = &work->in;
  for (size_t i = 0; i < in->names.count; i++) {
    if (types[i] == NULL) continue;
    size_t index = scan_add_typed(&work->plan, &in->columns[i], types[i]);
    field *added = &work->plan.fields[index];
    if (in->columns[i].origin == ORIGIN_TEXT && added->parsed == NULL &&
        names_find(&table->rules.keys, added->name) >= 0)
      added->warning = WARN_OF_PADDED_KEY;
    output_add_column(&work->out, added->name, output_add_vector(&work->out, types[i]), types[i],
                      NULL);
  }
  stage passing = {&work->out.names.count, sizeof(size_t), .open = open_passing,
                   .process = pass_on};
  return job_run(work, passing, error);
}

hudi_spec rows_spec(const hudi_target *table, const input *in, const text_list *names) {
  hudi_spec spec = spec_of(table);
  text_list inferred = {0};
  for (size_t i = 0; i < in->names.count; i++) {
    if (in->columns[i].nested_type != NULL)
      text_list_add(&inferred, text_format("%s", in->columns[i].name));
  }
  spec_add_list(&spec, "inferred", &inferred);
  text_list_free(&inferred);
  spec_add_list(&spec, "columns", names);
  spec_add(&spec, "input", in->label);
  spec_add(&spec, "threads", arena_format("%" PRId64, in->settings->threads));
  return spec;
}

void rows_report_repeat(const char *instant) {
  fprintf(results(), "Nothing to do: %s has applied this batch.\n", instant);
}

ferry_status rows_commit(database *db, hudi_spec *spec, const char *query, ferry_error *error) {
  enum { INSTANT, INSERTED, UPDATED, DELETED, LATE, REPEATED };
  text_list cells = {0};
  ferry_status status = hudi_run(db, hudi_call("hudi_write", spec, query), &cells, error);
  char **did = cells.items;
  if (status == FERRY_OK && strcmp(did[REPEATED], "true") == 0) {
    rows_report_repeat(did[INSTANT]);
  } else if (status == FERRY_OK) {
    fprintf(results(), "Committed %s: %s inserted, %s updated, %s deleted%s.\n", did[INSTANT],
            did[INSERTED], did[UPDATED], did[DELETED],
            strcmp(did[LATE], "0") != 0 ? arena_format(", %s older than stored", did[LATE]) : "");
  }
  text_list_free(&cells);
  return status;
}
