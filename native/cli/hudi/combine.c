// A batch for a table that aggregates. The batch and the stored rows of its keys are staged, and
// merged as any input is, with each stored row as its key's first version.
#include <stdlib.h>
#include <strings.h>

#include "cli/apply/binding.h"
#include "cli/hudi/into.h"
#include "cli/input/names.h"
#include "cli/merge/plan.h"

// A column of the merge's input, as SQL over each of the two kinds of row.
typedef struct version_column {
  const char *name, *type;
  const char *incoming;  ///< Over the staged batch.
  const char *stored;    ///< Over the table.
} version_column;

typedef struct combiner {
  job *work;
  hudi_target *table;
  const function_source *source;
  const char **types;  ///< Of the batch's columns.
  version_column *columns;
  size_t count;
  bool has_rows;  ///< The table has a commit.
} combiner;

static const char DELETE_FLAG[] = "_hoodie_is_deleted";

static const char *quoted(const char *name) { return arena_quoted(name, '"'); }

static ferry_status run(const combiner *self, const char *sql, ferry_error *error) {
  return query_run(self->work->in.db.writing, sql, NULL, error);
}

static ferry_status check_ordering(const merge_rules *rules, ferry_error *error) {
  for (size_t i = 0; i < rules->ordering.count; i++) {
    const char *function = rules_function_of(rules, rules->ordering.items[i]);
    bool is_latest = function == NULL ||
                     strncmp(function, "ferry_last_", strlen("ferry_last_")) == 0 ||
                     (strcmp(function, "ferry_max") == 0 && rules->ordering.count == 1);
    if (is_latest) continue;
    return fail_usage(
        error,
        "%s orders the table's rows, so it keeps its latest value and takes no other aggregate",
        rules->ordering.items[i]);
  }
  return FERRY_OK;
}

// A partial state holds for one type of argument, so the table records the one that came first.
static ferry_status settle_argument(combiner *self, input_column *column, const char *class_name,
                                    const char **type, ferry_error *error) {
  const char *key = arena_format("fields.%s.argument-type", column->name);
  const char *recorded = pairs_find(self->table->facts, key);
  if (recorded != NULL) return type_declared(&self->work->in.db, key, recorded, type, error);
  ferry_function *function = NULL;
  scan trial = {.in = &self->work->in};
  binding bound = {0};
  argument value = {column,
                    .declared = pairs_find(self->table->types, column->name) ? *type : NULL};
  ferry_status status = function_load(function_options(self->source, class_name), &function, error);
  if (status == FERRY_OK) status = binding_bind(&bound, &trial, function, &value, 1, NULL, error);
  if (status == FERRY_OK) *type = trial.fields[0].type;
  binding_free(&bound);
  scan_free(&trial);
  ferry_function_release(function);
  if (status != FERRY_OK) return ferry_error_prefix(error, "column %s: ", column->name);
  property_list_add(&self->table->sets, key, *type);
  return FERRY_OK;
}

static ferry_status keep_batch(void *context, const char *query, ferry_error *error) {
  return run(context, arena_format("CREATE TABLE batch AS %s", query), error);
}

static ferry_status stage_batch(combiner *self, ferry_error *error) {
  job *work = self->work;
  const merge_rules *rules = &self->table->rules;
  FERRY_TRY(rows_choose_types(work, self->table, &self->types, error));
  for (size_t i = 0; i < work->in.names.count; i++) {
    const char *function = rules_function_of(rules, work->in.names.items[i]);
    if (function != NULL && !is_shipped(function))
      FERRY_TRY(settle_argument(self, &work->in.columns[i], function, &self->types[i], error));
  }
  work->out.sink = (output_sink){keep_batch, self};
  return rows_pass(work, self->table, self->types, error);
}

static void add_column(combiner *self, version_column column) {
  self->columns = arena_grow(self->columns, self->count, sizeof column);
  self->columns[self->count++] = column;
}

static const char *stored_or_null(const combiner *self, const char *name) {
  return pairs_find(self->table->columns, name) != NULL ? quoted(name) : "NULL";
}

// `value` is over the batch, and has the type `own`.
static ferry_status plan_column(combiner *self, const char *name, const char *value,
                                const char *own, ferry_error *error) {
  merge_rules *rules = &self->table->rules;
  const char *function = rules_function_of(rules, name), *type = NULL;
  FERRY_TRY(target_type_of(self->table, &self->work->in.db, name, &type, error));
  version_column column = {name, type != NULL ? type : own, value, stored_or_null(self, name)};
  bool multiplies = function != NULL && strcmp(function, "ferry_product") == 0;
  if (function != NULL && is_shipped_as(function, FERRY_COUNTS)) {
    column.type = "BIGINT";
    column.incoming = arena_format("%s IS NOT NULL", value);
  } else if (multiplies && strncmp(column.type, "DECIMAL", strlen("DECIMAL")) == 0) {
    // The stored product is rounded, and its state is not.
    column.type = arena_format("DECIMAL(38%s", strchr(column.type, ','));
    text_list_add(&rules->resumed, text_format("%s", name));
  } else if (function != NULL && !is_shipped(function)) {
    column.type = own;
    text_list_add(&rules->resumed, text_format("%s", name));
    // A row that another writer stored has no state, so its value is taken as a first argument.
    if (type != NULL && strcmp(type, own) != 0) {
      const char *fault = arena_format(
          "column %s has a value with no partial state, which another writer stored", name);
      column.stored = arena_format("CASE WHEN %s IS NOT NULL THEN error(%s) END", column.stored,
                                   arena_quoted(fault, '\''));
    }
  }
  if (names_have(&rules->resumed, name)) {
    column.stored = arena_format("CASE WHEN %s IS NULL THEN %s END",
                                 stored_or_null(self, merge_state_name(name)), column.stored);
  }
  add_column(self, column);
  return FERRY_OK;
}

static bool is_hidden(const char *name) {
  return strncasecmp(name, merge_state_name(""), strlen(merge_state_name(""))) == 0 ||
         (strncasecmp(name, "_hoodie_", strlen("_hoodie_")) == 0 &&
          strcasecmp(name, DELETE_FLAG) != 0);
}

// Only a batch of deletes may lack a column of the table's.
static ferry_status plan_absent(combiner *self, const char *name, ferry_error *error) {
  const merge_rules *rules = &self->table->rules;
  input *in = &self->work->in;
  const char *deletes = names_have(&in->names, DELETE_FLAG) ? DELETE_FLAG : "false";
  if (rules->delete_field != NULL && names_have(&in->names, rules->delete_field)) {
    deletes = arena_format("%s OR %s::VARCHAR = %s", deletes, quoted(rules->delete_field),
                           arena_quoted(rules->delete_marker, '\''));
  }
  const char *other = NULL, *type = NULL;
  FERRY_TRY(query_text(&in->db,
                       arena_format("SELECT '' FROM batch WHERE (%s) IS NOT true LIMIT 1", deletes),
                       &other, error));
  if (other != NULL && strcasecmp(name, DELETE_FLAG) != 0) {
    return ferry_fail(
        error, FERRY_MISMATCH,
        "the input lacks the table's column %s. A write can add columns, and change none", name);
  }
  const char *recorded =
      pairs_find(self->table->facts, arena_format("fields.%s.argument-type", name));
  FERRY_TRY(type_declared(
      &in->db, name, recorded ? recorded : pairs_find(self->table->columns, name), &type, error));
  return plan_column(self, name, "NULL", type, error);
}

// The merge would cast each column to the table's type, so the writer is asked first.
static ferry_status check_types(combiner *self, ferry_error *error) {
  input *in = &self->work->in;
  ferry_bytes list = {0};
  for (size_t i = 0; i < in->names.count; i++) {
    const char *name = in->names.items[i];
    bool is_argument = is_stored_as_result(rules_function_of(&self->table->rules, name));
    const char *type = NULL;
    FERRY_TRY(target_type_of(self->table, &in->db, name, &type, error));
    ferry_bytes_format(&list, "NULL::%s, ", !is_argument ? self->types[i] : type ? type : "BIGINT");
  }
  hudi_spec spec = rows_spec(self->table, in, &in->names);
  spec_add(&spec, "combined_with", "");
  const char *call = hudi_call("hudi_write", &spec, arena_format("SELECT %s", arena_take(&list)));
  return hudi_run(&in->db, arena_format("(DESCRIBE FROM %s)", call), NULL, error);
}

static ferry_status plan_columns(combiner *self, ferry_error *error) {
  const input *in = &self->work->in;
  merge_rules *rules = &self->table->rules;
  for (size_t i = 0; i < in->names.count; i++) {
    const char *name = arena_format("%s", in->names.items[i]);
    if (!is_hidden(name)) FERRY_TRY(plan_column(self, name, quoted(name), self->types[i], error));
  }
  property_list stored = self->table->columns;
  for (const ferry_property *each = stored.items; each < stored.items + stored.count; each++) {
    if (!is_hidden(each->key) && !names_have(&in->names, each->key))
      FERRY_TRY(plan_absent(self, each->key, error));
  }
  for (size_t i = 0; i < rules->resumed.count; i++) {
    const char *state = merge_state_name(rules->resumed.items[i]);
    add_column(self, (version_column){state, "BLOB", "NULL", stored_or_null(self, state)});
    // A stored row is no argument, unless it has a value and no state.
    const char *is_result =
        arena_format("%s IS NOT NULL OR %s IS NULL", stored_or_null(self, state),
                     stored_or_null(self, rules->resumed.items[i]));
    add_column(self, (version_column){arena_format("%s?", state), "BOOLEAN", "false", is_result});
  }
  for (size_t i = 0; i < rules->functions.count; i++) {
    char **function = &rules->functions.items[i];
    if (!is_shipped_as(*function, FERRY_COUNTS)) continue;
    free(*function);
    *function = text_format("ferry_sum");
  }
  return FERRY_OK;
}

static const char *select_list(const combiner *self, bool stored) {
  ferry_bytes list = {0};
  for (size_t i = 0; i < self->count; i++) {
    const version_column *each = &self->columns[i];
    ferry_bytes_format(&list, "(%s)::%s AS c%zu, ", stored ? each->stored : each->incoming,
                       each->type, i);
  }
  return arena_take(&list);
}

// From here on the job's input is the versions: at first only the batch's.
static void replace_input(combiner *self) {
  input *in = &self->work->in;
  job_reset(self->work);
  text_list_free(&in->names);
  in->columns = NULL;
  in->unfiltered = NULL;
  for (size_t i = 0; i < self->count; i++)
    input_add(in, self->columns[i].name, ORIGIN_TYPED, self->columns[i].type);
  in->relation = arena_format("(SELECT %s FROM batch)", select_list(self, false));
}

// Gives the parts of a key as SQL over the input: as a list that names them k0, k1 and so on, and
// as the condition that all but the partition's are NULL.
static ferry_status find_key(combiner *self, const char **list, const char **absent, size_t *count,
                             ferry_error *error) {
  input *in = &self->work->in;
  const merge_rules *rules = &self->table->rules;
  input_add_members(in, &rules->keys);
  input_add_members(in, &rules->partitions);
  *list = "";
  *absent = "true";
  *count = rules->keys.count + rules->partitions.count;
  for (size_t i = 0; i < *count; i++) {
    bool is_key = i < rules->keys.count;
    input_column *column = NULL;
    FERRY_TRY(input_find(
        in, is_key ? rules->keys.items[i] : rules->partitions.items[i - rules->keys.count], &column,
        error));
    const char *text = arena_format("nullif(%s, '')", input_text_of(column));
    *list = arena_format("%s%s AS k%zu, ", *list, is_key ? column->source : text, i);
    if (is_key) *absent = arena_format("%s AND %s IS NULL", *absent, text);
  }
  return FERRY_OK;
}

static ferry_status stage_stored(combiner *self, ferry_error *error) {
  input *in = &self->work->in;
  const char *key = NULL, *absent = NULL, *row = NULL, *same = "true";
  size_t parts = 0;
  FERRY_TRY(find_key(self, &key, &absent, &parts, error));
  FERRY_TRY(query_text(&in->db,
                       arena_format("SELECT (n + 1)::VARCHAR FROM (SELECT %s rowid AS n FROM "
                                    "batch) WHERE %s ORDER BY n LIMIT 1",
                                    select_list(self, false), absent),
                       &row, error));
  if (row != NULL) {
    return ferry_fail(error, FERRY_BAD_VALUE, "%s, row %s, column %s: the key is NULL or empty",
                      in->label, row, self->table->rules.keys.items[0]);
  }
  if (!self->has_rows) return FERRY_OK;
  for (size_t i = 0; i < parts; i++)
    same = arena_format("%s AND old.k%zu IS NOT DISTINCT FROM new.k%zu", same, i, i);
  hudi_spec spec = {0};
  spec_add(&spec, "table", self->table->folder);
  spec_add(&spec, "meta_columns", "true");
  const char *sql = arena_format(
      "CREATE TABLE stored AS SELECT COLUMNS('^c[0-9]+$') FROM (SELECT %s * FROM (SELECT %s FROM "
      "%s)) AS old "
      "SEMI JOIN (SELECT %s FROM %s) AS new ON %s",
      key, select_list(self, true), hudi_scan(&spec), key, in->relation, same);
  return run(self, sql, error);
}

// A sum is wider than its column, unless a merge made the table. One that does not fit fails.
static ferry_status narrow_results(const combiner *self, const char **query, ferry_error *error) {
  const merge_rules *rules = &self->table->rules;
  const text_list *names = &self->work->out.names;
  for (size_t i = 0; i < names->count; i++) {
    const char *function = rules_function_of(rules, names->items[i]), *type = NULL;
    if (function == NULL || !is_shipped(function) || is_shipped_as(function, FERRY_PICKS)) continue;
    FERRY_TRY(target_type_of(self->table, &self->work->in.db, names->items[i], &type, error));
    if (type == NULL) continue;
    const char *name = quoted(names->items[i]);
    *query = arena_format("SELECT * REPLACE (%s::%s AS %s) FROM (%s)", name, type, name, *query);
  }
  return FERRY_OK;
}

// A key that the merge has left out was deleted. So each stored row is deleted too, and a merged
// row of the same key wins over that.
static ferry_status commit(void *context, const char *query, ferry_error *error) {
  combiner *self = context;
  const merge_rules *rules = &self->table->rules;
  text_list *names = &self->work->out.names;
  FERRY_TRY(narrow_results(self, &query, error));
  if (self->has_rows && (rules->delete_field != NULL || names_have(names, DELETE_FLAG))) {
    ferry_bytes list = {0};
    for (size_t i = 0; i < self->count; i++) {
      const char *name = self->columns[i].name;
      if (names_have(names, name) && strcasecmp(name, DELETE_FLAG) != 0 &&
          rules_function_of(rules, name) == NULL)
        ferry_bytes_format(&list, "c%zu AS %s, ", i, quoted(name));
    }
    query = arena_format("(%s) UNION ALL BY NAME SELECT %s true AS %s FROM stored", query,
                         arena_take(&list), DELETE_FLAG);
    if (!names_have(names, DELETE_FLAG)) text_list_add(names, text_format("%s", DELETE_FLAG));
  }
  hudi_spec spec = rows_spec(self->table, &self->work->in, names);
  const char *last = pairs_find(self->table->facts, "last_commit");
  spec_add(&spec, "combined_with", last != NULL ? last : "");
  return rows_commit(&self->work->in.db, &spec, query, error);
}

ferry_status hudi_combine(job *work, hudi_target *table, const function_source *source,
                          ferry_error *error) {
  combiner self = {work, table, source,
                   .has_rows = pairs_find(table->facts, "last_commit") != NULL};
  FERRY_TRY(check_ordering(&table->rules, error));
  FERRY_TRY(stage_batch(&self, error));
  FERRY_TRY(check_types(&self, error));
  FERRY_TRY(plan_columns(&self, error));
  replace_input(&self);
  FERRY_TRY(stage_stored(&self, error));
  // Without the members of nested columns that finding the key has added.
  replace_input(&self);
  if (self.has_rows) {
    work->in.relation = arena_format("(FROM stored UNION ALL FROM %s)", work->in.relation);
    work->in.label = arena_format("%s after its stored rows", work->in.label);
  }
  work->out.sink = (output_sink){commit, &self};
  return merge_execute(work, &table->rules, source, (property_list){0}, error);
}
