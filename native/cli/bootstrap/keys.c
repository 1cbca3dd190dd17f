#include "cli/bootstrap/keys.h"

#include <stdlib.h>

#include "cli/database/monitor.h"
#include "cli/input/names.h"

enum { MOST_EXAMPLES = 5 };
enum { ROWS, NULL_ROWS, REPEATED_KEYS, EXAMPLES };

typedef struct key_check {
  const bootstrap_source *source;
  text_list columns;  ///< Those that the query needs.
  ferry_bytes parts;  ///< What rows are grouped by, as p0, p1 and so on.
  ferry_bytes is_null, example;
  size_t part_count;
  text_list found;
} key_check;

// `path` is a column, or a member of one as `a.b`.
static ferry_status add_part(key_check *self, const char *path, bool is_key, ferry_error *error) {
  size_t length = strcspn(path, ".");
  size_t index = 0;
  const text_list *names = &self->source->names;
  FERRY_TRY(names_require(names, arena_copy(path, length), self->source->label, &index, error));
  text_list_add(&self->columns, text_format("%s", names->items[index]));
  const char *value = arena_quoted(names->items[index], '"');
  for (const char *rest = path + length; *rest++ == '.'; rest += length) {
    length = strcspn(rest, ".");
    value =
        arena_format("struct_extract(%s, %s)", value, arena_quoted(arena_copy(rest, length), '\''));
  }
  size_t number = self->part_count++;
  // Hudi puts NULL and the empty string in one partition.
  ferry_bytes_format(&self->parts, is_key ? "%s AS p%zu, " : "nullif(%s::VARCHAR, '') AS p%zu, ",
                     value, number);
  if (is_key) ferry_bytes_format(&self->is_null, "coalesce(p%zu::VARCHAR, '') = '' AND ", number);
  ferry_bytes_format(&self->example, "%s || '=' || coalesce(left(p%zu::VARCHAR, 60), 'NULL'), ",
                     arena_quoted(path, '\''), number);
  return FERRY_OK;
}

static ferry_status count_keys(void *context, const char *query, ferry_error *error) {
  key_check *self = context;
  const char *sql = arena_format(
      "SELECT coalesce(sum(n), 0)::VARCHAR, coalesce(sum(n) FILTER (is_null), 0)::VARCHAR, "
      "count(example)::VARCHAR, array_to_string(min(example, %d), '') "
      "FROM (SELECT n, %s true AS is_null, CASE WHEN n > 1 AND NOT is_null THEN "
      "chr(10) || '  ' || array_to_string([%s], ', ') || ': ' || n || ' rows' END AS example "
      "FROM (SELECT %s count(*) AS n FROM (%s) GROUP BY ALL))",
      MOST_EXAMPLES, arena_take(&self->is_null), arena_take(&self->example),
      arena_take(&self->parts), query);
  monitor_start(self->source->db->writing, "checking keys");
  ferry_status status = query_run(self->source->db->writing, sql, &self->found, error);
  monitor_stop();
  return status;
}

static ferry_status judge(const key_check *self, const text_list *keys, ferry_error *error) {
  char *const *found = self->found.items;
  const char *key = arena_join(keys, ",");
  ferry_bytes faults = {0};
  if (strcmp(found[NULL_ROWS], "0") != 0) {
    ferry_bytes_format(&faults, "\nRows whose key %s is NULL or empty: %s.", key, found[NULL_ROWS]);
  }
  if (strcmp(found[REPEATED_KEYS], "0") != 0) {
    ferry_bytes_format(
        &faults, "\nDuplicate keys: %s.%s%s\n`ferry merge --into` keeps the latest row of each.",
        found[REPEATED_KEYS], found[EXAMPLES],
        strtoll(found[REPEATED_KEYS], NULL, 10) > MOST_EXAMPLES ? "\n  ..." : "");
  }
  if (faults.length == 0) return FERRY_OK;
  return ferry_fail(error, FERRY_BAD_VALUE,
                    "not every row of %s has a key of its own, so nothing was written.%s",
                    self->source->label, arena_take(&faults));
}

ferry_status keys_check(bootstrap_source *source, hudi_target *table, const text_list *scope,
                        int64_t *rows, ferry_error *error) {
  key_check self = {.source = source};
  const text_list *keys = &table->rules.keys;
  ferry_status status = FERRY_OK;
  for (size_t i = 0; status == FERRY_OK && i < keys->count + scope->count; i++) {
    bool is_key = i < keys->count;
    status =
        add_part(&self, is_key ? keys->items[i] : scope->items[i - keys->count], is_key, error);
  }
  if (status == FERRY_OK) {
    status = source->read(source, table, ROWS_ALL, &self.columns, (output_sink){count_keys, &self},
                          error);
  }
  if (status == FERRY_OK) {
    *rows = strtoll(self.found.items[ROWS], NULL, 10);
    status = judge(&self, keys, error);
  }
  text_list_free(&self.columns);
  text_list_free(&self.found);
  ferry_bytes_free(&self.parts);
  ferry_bytes_free(&self.is_null);
  ferry_bytes_free(&self.example);
  return status;
}
