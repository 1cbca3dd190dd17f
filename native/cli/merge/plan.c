#include "cli/merge/plan.h"

#include "cli/apply/grouping.h"
#include "cli/input/names.h"
#include "cli/merge/deletes.h"

typedef struct column_rule {
  bool key;
  const char *function;  ///< NULL for the default.
  const char *declared;  ///< From --type.
  const char *vector;    ///< These three are for output_add_column.
  const char *type;
  const char *written_as;
} column_rule;

typedef struct merger {
  job *work;
  const merge_rules *rules;
  const function_source *source;
  property_list types;
  size_t written;        ///< How many of the input's columns are the output's.
  column_rule *columns;  ///< One for each of the input's.
  input_column **keys, **partitions, **ordering;
  size_t key_count;     ///< With the partition's columns.
  argument *arguments;  ///< A value, the ordering columns and the row's number.
  binding *bindings;
  size_t binding_count;
  text_list classes;
  ferry_function **functions;  ///< One for each class.
} merger;

static column_rule *rule_of(const merger *self, const input_column *column) {
  return &self->columns[column - self->work->in.columns];
}

static ferry_status resolve_names(merger *self, ferry_error *error) {
  property_list types = self->types;
  input *in = &self->work->in;
  input_column *column = NULL;
  for (const ferry_property *each = types.items; each < types.items + types.count; each++) {
    FERRY_TRY(input_find(in, each->key, &column, error));
    const char **declared = &rule_of(self, column)->declared;
    if (*declared != NULL) return fail_usage(error, "--type names %s twice", column->name);
    FERRY_TRY(type_declared(&in->db, "--type", each->value, declared, error));
  }
  FERRY_TRY(input_find_all(in, &self->rules->keys, &self->keys, error));
  for (size_t i = 0; i < self->rules->keys.count; i++) rule_of(self, self->keys[i])->key = true;
  for (size_t i = 0; i < self->rules->columns.count; i++) {
    FERRY_TRY(input_find(in, self->rules->columns.items[i], &column, error));
    column_rule *rule = rule_of(self, column);
    const char *function = self->rules->functions.items[i];
    if (rule->key) return fail_usage(error, "%s is a key, so it takes no aggregate", column->name);
    if (rule->function != NULL && strcmp(rule->function, function) != 0) {
      return fail_usage(error, "column %s is given two aggregates", column->name);
    }
    rule->function = function;
  }
  FERRY_TRY(input_find_all(in, &self->rules->partitions, &self->partitions, error));
  return input_find_all(in, &self->rules->ordering, &self->ordering, error);
}

// The type that a column is compared as without looking at its cells, or NULL.
static const char *known_type(const merger *self, const input_column *column) {
  const char *declared = rule_of(self, column)->declared;
  return declared != NULL                 ? declared
         : column->origin == ORIGIN_TYPED ? column->type
                                          : column->nested_type;
}

static ferry_status profile_columns(merger *self, ferry_error *error) {
  input *in = &self->work->in;
  for (size_t i = 0; i < self->rules->ordering.count; i++) {
    if (known_type(self, self->ordering[i]) == NULL)
      profile_request(self->ordering[i], PROFILE_WHOLE);
  }
  for (input_column *each = in->columns; each < in->columns + in->names.count; each++) {
    const char *function = rule_of(self, each)->function;
    bool computes = function != NULL && !is_shipped_as(function, FERRY_PICKS) &&
                    !is_shipped_as(function, FERRY_COUNTS);
    if (computes && each->origin != ORIGIN_TYPED) profile_request(each, PROFILE_WHOLE);
    scan_request_profile(each, self->work->out.format.format);
  }
  return profile_input(in, error);
}

ferry_status merge_compared_type(const input *in, const input_column *column, const char **out,
                                 ferry_error *error) {
  const char *warning = profile_warning(column);
  if (warning != NULL) {
    return ferry_fail(error, FERRY_BAD_VALUE,
                      "%s. Name a cell that means NULL with --null, or compare the "
                      "column as text with --type %s=VARCHAR",
                      warning,
                      strchr(column->name, '=') ? arena_quoted(column->name, '"') : column->name);
  }
  *out = profile_compared_type(in, column, "--type");
  return FERRY_OK;
}

// Adds a field that holds a column as what it is compared as. As text, 9 would come after 10.
static ferry_status add_compared(merger *self, input_column *column, argument *out,
                                 ferry_error *error) {
  const char *type = known_type(self, column);
  if (type == NULL) FERRY_TRY(merge_compared_type(&self->work->in, column, &type, error));
  *out = (argument){.field = scan_add_typed(&self->work->plan, column, type)};
  return FERRY_OK;
}

static ferry_status add_keys_and_ordering(merger *self, ferry_error *error) {
  job *work = self->work;
  for (size_t i = 0; i < self->rules->keys.count; i++) {
    scan_add_key(&work->plan, self->keys[i], work->out.format.format);
    column_rule *rule = rule_of(self, self->keys[i]);
    rule->type = "VARCHAR";
    rule->vector = output_add_vector(&work->out, rule->type);
    rule->written_as = work->plan.fields[i].written_as;
  }
  for (size_t i = 0; i < self->rules->partitions.count; i++) {
    // Hudi puts NULL and the empty string in one partition.
    input_column path = {self->partitions[i]->name, ORIGIN_TYPED,
                         arena_format("nullif(%s, '')", input_text_of(self->partitions[i])),
                         .type = "VARCHAR"};
    scan_add_key(&work->plan, &path, work->out.format.format);
    output_add_vector(&work->out, "VARCHAR");
  }
  self->key_count = work->plan.count;
  scan_cluster(&work->plan, self->key_count);
  size_t count = self->rules->ordering.count;
  self->arguments = arena_allocate(count + 2, sizeof(argument));
  self->arguments[count + 1].field = work->plan.row_field;
  for (size_t i = 0; i < count; i++)
    FERRY_TRY(add_compared(self, self->ordering[i], &self->arguments[i + 1], error));
  return deletes_apply(&work->plan, self->rules, self->key_count, self->arguments + 1, error);
}

// Each class is loaded once, so that the columns of a wide file share its compiled loops.
static ferry_status bind_class(merger *self, const char *name, const argument *arguments,
                               size_t count, binding *out, ferry_error *error) {
  size_t known = 0;
  while (known < self->classes.count && strcmp(self->classes.items[known], name) != 0) known++;
  if (known == self->classes.count) {
    ferry_function_options options =
        function_options(is_shipped(name) ? &(function_source){0} : self->source, name);
    options.kind = FERRY_KIND_AGGREGATE;
    self->functions = arena_grow(self->functions, known, sizeof(ferry_function *));
    FERRY_TRY(ferry_function_load(&options, &self->functions[known], error));
    report_warnings(self->functions[known]);
    text_list_add(&self->classes, text_format("%s", name));
  }
  binding_free(out);
  return binding_bind(out, &self->work->plan, self->functions[known], arguments, count, NULL,
                      error);
}

// For an aggregate that picks one of the column's values. `arguments` has room for that first.
static ferry_status bind_picker(merger *self, input_column *column, const char *class_name,
                                argument *arguments, size_t count, binding *out,
                                ferry_error *error) {
  scan *plan = &self->work->plan;
  arguments[0] = (argument){.field = scan_add_passed(plan, column, self->work->out.format.format)};
  for (size_t i = 0; i < count; i++) arguments[i].raw = true;
  field *value = &plan->fields[arguments[0].field];
  rule_of(self, column)->written_as = value->written_as;
  bool skips_nulls = strstr(class_name, "non_null") != NULL;
  if (skips_nulls && column->origin == ORIGIN_TEXT && value->parsed == NULL &&
      !plan->in->settings->keep_empty_strings) {
    value->warning = WARN_OF_BLANK;
  }
  return bind_class(self, class_name, arguments, count, out, error);
}

static ferry_status bind_extreme(merger *self, input_column *column, const char *class_name,
                                 binding *out, ferry_error *error) {
  argument arguments[] = {{0}, {0}, {.field = self->work->plan.row_field}};
  FERRY_TRY(add_compared(self, column, &arguments[1], error));
  FERRY_TRY(bind_class(self, class_name, &arguments[1], 1, out, error));
  if (column->origin == ORIGIN_TYPED || column->profile->blanks > 0) return FERRY_OK;
  // Picking the cell that has the extreme value keeps it as it was spelled.
  return bind_picker(self, column, picker_of_extreme(class_name), arguments, 3, out, error);
}

static ferry_status bind_column(merger *self, input_column *column, binding *out,
                                ferry_error *error) {
  const column_rule *rule = rule_of(self, column);
  const char *name = rule->function != NULL   ? rule->function
                     : self->rules->aggregate ? "ferry_last_non_null_value"
                                              : "ferry_last_value";
  if (is_shipped_as(name, FERRY_PICKS)) {
    return bind_picker(self, column, name, self->arguments, self->rules->ordering.count + 2, out,
                       error);
  }
  if (picker_of_extreme(name) != NULL) return bind_extreme(self, column, name, out, error);
  argument value = {.column = column, .declared = rule->declared};
  if (value.declared == NULL && is_shipped_as(name, FERRY_COUNTS)) value.declared = column->type;
  return bind_class(self, name, &value, 1, out, error);
}

const char *merge_state_name(const char *column) { return arena_format("_ferry_state_%s", column); }

static void resume(merger *self, binding *bound, size_t index) {
  job *work = self->work;
  input_column *states = &work->in.columns[self->written + 2 * index];
  bound->resumes = true;
  bound->states_field = scan_add_typed(&work->plan, states, "BLOB");
  bound->skips_field = scan_add_typed(&work->plan, states + 1, "BOOLEAN");
  output_add_column(&work->out, states->name, output_add_vector(&work->out, "BLOB"), "BLOB", NULL);
}

static ferry_status add_column(merger *self, input_column *column, ferry_error *error) {
  column_rule *rule = rule_of(self, column);
  if (!rule->key) {
    binding *bound = &self->bindings[self->binding_count++];
    if (bind_column(self, column, bound, error) != FERRY_OK) {
      bool named = strncmp(error->message, "column ", strlen("column ")) == 0;
      return named ? error->status : ferry_error_prefix(error, "column %s: ", column->name);
    }
    bound->column = column->name;
    rule->type = bound->result_type;
    rule->vector = output_add_vector(&self->work->out, rule->type);
  }
  output_add_column(&self->work->out, column->name, rule->vector, rule->type, rule->written_as);
  int resumed = names_find(&self->rules->resumed, column->name);
  if (resumed >= 0) resume(self, &self->bindings[self->binding_count - 1], resumed);
  return FERRY_OK;
}

static void free_bindings(merger *self) {
  for (size_t i = 0; i < self->binding_count; i++) binding_free(&self->bindings[i]);
  self->binding_count = 0;
}

static ferry_status plan_and_run(void *context, ferry_error *error) {
  merger *self = context;
  job *work = self->work;
  free_bindings(self);
  self->columns = arena_allocate(work->in.names.count, sizeof(column_rule));
  self->bindings = arena_allocate(work->in.names.count, sizeof(binding));
  FERRY_TRY(resolve_names(self, error));
  FERRY_TRY(profile_columns(self, error));
  FERRY_TRY(add_keys_and_ordering(self, error));
  for (size_t i = 0; i < self->written; i++)
    FERRY_TRY(add_column(self, &work->in.columns[i], error));
  grouping groups = {.plan = &work->plan,
                     .key_count = self->key_count,
                     .required_keys = self->rules->keys.count,
                     .bindings = self->bindings,
                     .binding_count = self->binding_count};
  return job_run(work, grouping_stage(&groups), error);
}

ferry_status merge_execute(job *work, const merge_rules *rules, const function_source *source,
                           property_list types, ferry_error *error) {
  merger self = {work, rules, source, types,
                 .written = work->in.names.count - 2 * rules->resumed.count};
  input_add_members(&work->in, &rules->keys);
  input_add_members(&work->in, &rules->partitions);
  input_add_members(&work->in, &rules->ordering);
  bool repeatable = true;
  for (size_t i = 0; i < rules->functions.count; i++)
    repeatable &= is_shipped(rules->functions.items[i]);
  ferry_status status = job_apply(work, repeatable, plan_and_run, &self, error);
  free_bindings(&self);
  for (size_t i = 0; i < self.classes.count; i++) ferry_function_release(self.functions[i]);
  text_list_free(&self.classes);
  return status;
}
