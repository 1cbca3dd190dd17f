// A file or folder as the source of a bootstrap.
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/bootstrap/source.h"
#include "cli/input/names.h"

typedef struct file_source {
  job work;
  const char **types;  ///< For each column, once they are chosen.
} file_source;

// The folders above a file, as far as the last that is `name=value`, if any is.
static const char *partition_of(const char *relative) {
  const char *name = strrchr(relative, '/');
  if (name == NULL) return "";
  const char *equals = memrchr(relative, '=', (size_t)(name - relative));
  return arena_copy(relative, (size_t)((equals != NULL ? strchr(equals, '/') : name) - relative));
}

static void list_files(bootstrap_source *self, const input *in) {
  const text_list *paths = &in->files.paths;
  struct stat about;
  char *real = realpath(in->settings->input, arena_allocate(PATH_MAX, 1));
  if (paths->count == 0 || real == NULL || stat(real, &about) != 0 ||
      !(S_ISDIR(about.st_mode) || S_ISREG(about.st_mode))) {
    source_add_partition(self, "");
    return;
  }
  self->folder = S_ISDIR(about.st_mode) ? real : dirname(real);
  const char *last = NULL;
  for (size_t i = 0; i < paths->count; i++) {
    const char *path = partition_of(paths->items[i] + strlen(self->folder) + 1);
    if (last == NULL || strcmp(last, path) != 0) source_add_partition(self, last = path);
    source_add_file(self, paths->items[i]);
  }
}

// An INT96 is an instant to Hive and Spark, and Spark reads it as nothing else.
static ferry_status type_int96(input *in, ferry_error *error) {
  text_list names = {0};
  ferry_status status =
      query_run(in->db.reading,
                arena_format("SELECT DISTINCT split_part(path_in_schema, ', ', 1) "
                             "FROM parquet_metadata(%s) WHERE type = 'INT96'",
                             files_sql_list(&in->files, 0, in->files.paths.count)),
                &names, error);
  for (input_column *each = in->columns; each < in->columns + in->names.count; each++) {
    if (!names_have(&names, each->name) || strstr(each->type, "WITH TIME ZONE") != NULL) continue;
    each->type = type_replace(each->type, "TIMESTAMP", "TIMESTAMP WITH TIME ZONE");
    each->source = arena_format("CAST(%s AS %s)", each->source, each->type);
  }
  text_list_free(&names);
  return status;
}

// A type in which Hudi spells each folder's name as it is, so `month=01` stays text. So does a
// date, since Spark cannot rewrite a file that stays under a DATE.
static const char *partition_type(const file_set *files, size_t level) {
  const char *type = "VARCHAR";
  for (size_t i = level; i < files->partition_values.count; i += files->partition_names.count) {
    const char *value = files->partition_values.items[i];
    if (value == NULL) continue;
    if (strcmp(value, arena_format("%lld", strtoll(value, NULL, 10))) != 0) return "VARCHAR";
    type = "BIGINT";
  }
  return type;
}

static ferry_status choose_types(file_source *self, hudi_target *table, ferry_error *error) {
  input *in = &self->work.in;
  for (size_t level = 0; level < in->files.partition_names.count; level++) {
    input_column *column = NULL;
    FERRY_TRY(input_find(in, in->files.partition_names.items[level], &column, error));
    if (column->origin != ORIGIN_TEXT || pairs_find(table->types, column->name) != NULL) continue;
    property_list_add(&table->types, column->name, partition_type(&in->files, level));
  }
  return rows_choose_types(&self->work, table, &self->types, error);
}

// Null if every file is wanted.
static const char *file_filter(const bootstrap_source *self, source_rows rows) {
  ferry_bytes numbers = {0};
  bool all = true;
  for (const source_partition *each = self->partitions;
       each < self->partitions + self->partition_count; each++) {
    all &= !each->stays;
    for (size_t i = 0; !each->stays && i < each->file_count; i++)
      ferry_bytes_format(&numbers, "%zu, ", each->first_file + i);
  }
  const char *listed = arena_format("file_index IN (%s)", arena_take(&numbers));
  return rows == ROWS_NONE ? "false" : rows == ROWS_ALL || all ? NULL : listed;
}

static ferry_status read_files(bootstrap_source *self, hudi_target *table, source_rows rows,
                               const text_list *columns, output_sink sink, ferry_error *error) {
  file_source *files = self->state;
  input *in = &files->work.in;
  if (files->types == NULL) FERRY_TRY(choose_types(files, table, error));
  const char **types = arena_allocate(in->names.count, sizeof *types);
  for (size_t i = 0; i < in->names.count; i++) {
    if (columns == NULL || names_have(columns, in->names.items[i])) types[i] = files->types[i];
  }
  const char *whole = in->relation;
  const char *filter = file_filter(self, rows);
  if (filter != NULL) in->relation = arena_format("%s WHERE %s", whole, filter);
  job_reset(&files->work);
  files->work.out.sink = sink;
  ferry_status status = rows_pass(&files->work, table, types, error);
  in->relation = whole;
  return status;
}

static ferry_status close_files(bootstrap_source *self, ferry_status status, ferry_error *error) {
  return job_close(&((file_source *)self->state)->work, status, error);
}

ferry_status source_open_files(bootstrap_source *self, const data_settings *settings,
                               ferry_error *error) {
  file_source *files = arena_allocate(1, sizeof *files);
  input *in = &files->work.in;
  *self =
      (bootstrap_source){.db = &in->db, .read = read_files, .close = close_files, .state = files};
  FERRY_TRY(job_open(&files->work, settings, &(text_list){0}, error));
  self->label = in->label;
  text_list_extend(&self->names, &in->names);
  text_list_extend(&self->partition_columns, &in->files.partition_names);
  list_files(self, in);
  if (in->files.format.format == FORMAT_PARQUET && in->files.paths.count > 0) {
    FERRY_TRY(type_int96(in, error));
  } else {
    self->cannot_stay = true;
  }
  return hudi_register(&in->db, error);
}
