#include "cli/bootstrap/migration.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/bootstrap/keys.h"
#include "cli/database/monitor.h"
#include "cli/interrupt.h"

typedef struct migration {
  bootstrap_source *source;
  hudi_target *table;
  int64_t threads;
  text_list scope;
  size_t staying;  ///< How many of the partitions.
  target draft;
  int64_t source_rows, rows_in_place;
} migration;

static void follow_plan(migration *self, const text_list *cells) {
  self->table->sets = (property_list){0};
  source_partition *next = self->source->partitions;
  for (char **line = cells->items; line < cells->items + cells->count; line += 3) {
    if (strcmp(line[0], "setting") == 0) {
      property_list_add(&self->table->sets, arena_format("%s", line[1]),
                        arena_format("%s", line[2]));
    } else if (strcmp(line[0], "scope") == 0) {
      text_list_add(&self->scope, text_format("%s", line[1]));
    } else {
      next->stays = strcmp(line[2], "METADATA_ONLY") == 0;
      self->staying += next++->stays;
    }
  }
}

static ferry_status plan(migration *self, const char *mode, ferry_error *error) {
  const bootstrap_source *source = self->source;
  text_list paths = {0};
  text_list cells = {0};
  for (size_t i = 0; i < source->partition_count; i++)
    text_list_add(&paths, text_format("%s", source->partitions[i].path));
  hudi_spec spec = {0};
  spec_add(&spec, "table", self->table->folder);
  spec_add(&spec, "mode", mode);
  spec_add_pairs(&spec, "settings", self->table->sets);
  spec_add_list(&spec, "partition_columns", &source->partition_columns);
  spec_add_list(&spec, "partitions", &paths);
  ferry_status status =
      hudi_run(source->db, hudi_call("hudi_plan_bootstrap", &spec, NULL), &cells, error);
  follow_plan(self, &cells);
  text_list_free(&paths);
  text_list_free(&cells);
  FERRY_TRY(status);
  if (self->staying > 0 && (source->folder == NULL || source->cannot_stay)) {
    return ferry_fail(error, FERRY_UNSUPPORTED,
                      "METADATA_ONLY needs Parquet files that stay where they are, and %s has "
                      "none. FULL_RECORD can rewrite it",
                      source->label);
  }
  return target_describe(self->table, true, error);
}

// The real path of the longest start of `path` that exists.
static const char *nearest_folder(const char *path) {
  char *start = arena_copy(path, strlen(path));
  char *real = arena_allocate(PATH_MAX, 1);
  for (char *slash; realpath(start, real) == NULL; *slash = '\0') {
    slash = strrchr(start, '/');
    if (slash == NULL || slash == start) return realpath(slash == NULL ? "." : "/", real);
  }
  return real;
}

static ferry_status check_apart(const migration *self, ferry_error *error) {
  struct stat about;
  const char *label = self->source->label;
  bool is_one_file = stat(label, &about) == 0 && S_ISREG(about.st_mode);
  const char *table = nearest_folder(self->table->folder);
  if (self->source->folder == NULL || is_one_file || table == NULL) return FERRY_OK;
  const char *source = realpath(self->source->folder, arena_allocate(PATH_MAX, 1));
  size_t length = source != NULL ? strlen(source) : 0;
  if (length == 0 || strncmp(table, source, length) != 0 || strchr("/", table[length]) == NULL)
    return FERRY_OK;
  return fail_usage(error, "%s is within the source, %s, which a bootstrap never changes",
                    self->table->folder, source);
}

static ferry_status open_draft(migration *self, ferry_error *error) {
  char *path = arena_copy(self->table->folder, strlen(self->table->folder));
  for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL && slash[1] != '\0';) {
    *slash = '\0';
    if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST)
      return ferry_fail(error, FERRY_IO, "cannot make %s: %m", path);
    *slash = '/';
  }
  return target_open(&self->draft, path, true, error);
}

// Gives one cell of the call's only row.
static ferry_status write_draft(migration *self, const char *function, hudi_spec *spec,
                                const char *query, int64_t *first_cell, ferry_error *error) {
  spec_add(spec, "table", self->draft.path);
  spec_add_pairs(spec, "settings", self->table->sets);
  spec_add_list(spec, "columns", &self->source->names);
  spec_add(spec, "input", self->source->label);
  spec_add(spec, "threads", arena_format("%" PRId64, self->threads));
  text_list cells = {0};
  ferry_status status = hudi_run(self->source->db, hudi_call(function, spec, query), &cells, error);
  if (status == FERRY_OK && first_cell != NULL) *first_cell = strtoll(cells.items[0], NULL, 10);
  text_list_free(&cells);
  return status;
}

static ferry_status adopt(void *context, const char *no_rows, ferry_error *error) {
  migration *self = context;
  const bootstrap_source *source = self->source;
  text_list files = {0};
  for (const source_partition *each = source->partitions;
       each < source->partitions + source->partition_count; each++) {
    if (each->stays && each->file_count > 0) {
      text_list_extend(&files,
                       &(text_list){source->files.items + each->first_file, each->file_count});
    }
  }
  hudi_spec spec = {0};
  spec_add(&spec, "source", source->folder);
  spec_add_list(&spec, "files", &files);
  spec_add_list(&spec, "partition_columns", &source->partition_columns);
  text_list_free(&files);
  return write_draft(self, "hudi_adopt", &spec, no_rows, &self->rows_in_place, error);
}

static ferry_status rewrite(void *self, const char *query, ferry_error *error) {
  return write_draft(self, "hudi_write", &(hudi_spec){0}, query, NULL, error);
}

static ferry_status compare_counts(const migration *self, ferry_error *error) {
  database *db = self->source->db;
  hudi_spec spec = {0};
  spec_add(&spec, "table", self->draft.path);
  const char *count = NULL;
  monitor_start(db->reading, "counting");
  ferry_status status = query_text(
      db, arena_format("SELECT count(*)::VARCHAR FROM %s", hudi_scan(&spec)), &count, error);
  monitor_stop();
  FERRY_TRY(status);
  if (strtoll(count, NULL, 10) == self->source_rows) return FERRY_OK;
  return ferry_fail(error, FERRY_BAD_STATE,
                    "%s had %" PRId64
                    " rows and the table has %s, so it was not kept. Did the "
                    "source change meanwhile?",
                    self->source->label, self->source_rows, count);
}

static ferry_status fill_draft(migration *self, ferry_error *error) {
  bootstrap_source *source = self->source;
  if (self->staying > 0) {
    FERRY_TRY(
        source->read(source, self->table, ROWS_NONE, NULL, (output_sink){adopt, self}, error));
  }
  if (self->staying < source->partition_count || self->staying == 0) {
    FERRY_TRY(source->read(source, self->table, ROWS_REWRITTEN, NULL, (output_sink){rewrite, self},
                           error));
  }
  FERRY_TRY(compare_counts(self, error));
  return interrupted() ? fail_interrupted(error) : FERRY_OK;
}

static void report(const migration *self) {
  const bootstrap_source *source = self->source;
  fprintf(results(),
          "Bootstrapped %s: %" PRId64 " rows, as in the source; %" PRId64 " rewritten, %" PRId64
          " left in place.\n",
          self->table->folder, self->source_rows, self->source_rows - self->rows_in_place,
          self->rows_in_place);
  if (self->staying > 0 && source->is_managed) {
    report_notice(
        "warning: the table needs the files of %s, which DROP TABLE would delete. First: "
        "ALTER TABLE %s SET TBLPROPERTIES ('EXTERNAL'='TRUE')",
        source->label, source->label);
  }
}

ferry_status migration_run(bootstrap_source *source, hudi_target *table, const char *mode,
                           int64_t threads, ferry_error *error) {
  migration self = {.source = source, .table = table, .threads = threads};
  ferry_status status = check_apart(&self, error);
  if (status == FERRY_OK) status = plan(&self, mode, error);
  if (status == FERRY_OK) status = keys_check(source, table, &self.scope, &self.source_rows, error);
  if (status == FERRY_OK) status = open_draft(&self, error);
  if (status == FERRY_OK) status = fill_draft(&self, error);
  status = target_close(&self.draft, status, error);
  if (status == FERRY_OK) report(&self);
  text_list_free(&self.scope);
  return status;
}
