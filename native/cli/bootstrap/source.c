#include "cli/bootstrap/source.h"

void source_add_partition(bootstrap_source *self, const char *path) {
  self->partitions = arena_grow(self->partitions, self->partition_count, sizeof *self->partitions);
  self->partitions[self->partition_count++] =
      (source_partition){.path = arena_format("%s", path), .first_file = self->files.count};
}

void source_add_file(bootstrap_source *self, const char *path) {
  text_list_add(&self->files, text_format("%s", path));
  self->partitions[self->partition_count - 1].file_count++;
}

ferry_status source_close(bootstrap_source *self, ferry_status status, ferry_error *error) {
  text_list_free(&self->names);
  text_list_free(&self->partition_columns);
  text_list_free(&self->files);
  return self->close(self, status, error);
}
