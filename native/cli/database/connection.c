#include <errno.h>
#include <stdlib.h>

#include "cli/database/calls.h"
#include "cli/database/tables.h"
#include "cli/interrupt.h"

enum { MAX_THREADS = 1024 };

static ferry_status create_instance(database *db, ferry_error *error) {
  const char *const settings[][2] = {
      {"autoinstall_known_extensions", "false"},
      {"autoload_known_extensions", "false"},
      // Each block is read once, so keeping it would only make memory follow the file's size.
      {"enable_external_file_cache", "false"},
      {"temp_directory", db->scratch->path},
  };
  enum { COUNT = FERRY_COUNT(settings) };
  duckdb_v2_str names[COUNT];
  duckdb_v2_str values[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    names[i] = duck_str(settings[i][0]);
    values[i] = duck_str(settings[i][1]);
  }
  FERRY_TRY(DB(environment_create, &db->environment));
  FERRY_TRY(DB(instance_create_with_options, db->environment, names, values, COUNT, &db->instance));
  return DB(instance_attach, db->instance, NULL, DUCK_STR(":memory:"), NULL, true);
}

ferry_scratch *scratch_open(const char *parent, const char *prefix) {
  ferry_scratch *made = arena_allocate(1, sizeof *made);
  // To DuckDB a relative path may be a URL, or in the home folder.
  char absolute[PATH_MAX];
  if (realpath(parent, absolute) == NULL) return NULL;
  ferry_scratch_sweep(absolute, prefix);
  return ferry_scratch_open(absolute, prefix, made) ? made : NULL;
}

ferry_status database_open(database *db, int64_t threads, ferry_error *error) {
  *db = (database){0};
  if (threads > MAX_THREADS) return fail_usage(error, "--threads is at most %d", MAX_THREADS);
  const char *folder = getenv("TMPDIR");
  if (folder == NULL || *folder == '\0') folder = "/tmp";
  db->scratch = scratch_open(folder, "ferry-spill-");
  if (db->scratch == NULL) {
    return ferry_fail(error, FERRY_IO, "cannot make a temporary folder in %s: %s", folder,
                      strerror(errno));
  }
  FERRY_TRY(create_instance(db, error));
  FERRY_TRY(database_connect(db, &db->reading, error));
  FERRY_TRY(database_connect(db, &db->sorting, error));
  FERRY_TRY(database_connect(db, &db->writing, error));
  interrupt_also(database_interrupt, db);
  FERRY_TRY(query_run(db->reading, "SET GLOBAL TimeZone = 'UTC'", NULL, error));
  FERRY_TRY(query_track_progress(db->reading, error));
  const char *cores = NULL;
  FERRY_TRY(query_text(db, "SELECT current_setting('threads')::VARCHAR", &cores, error));
  return database_set_threads(db, threads > 0 ? threads : strtol(cores, NULL, 10), error);
}

ferry_status database_set_threads(database *db, int64_t threads, ferry_error *error) {
  db->threads = (int)threads;
  // Threads that write wait for rows without yielding, so reading needs its own.
  return query_run(db->reading, arena_format("SET threads = %d", 2 * db->threads), NULL, error);
}

ferry_status database_connect(database *db, db_connection *out, ferry_error *error) {
  return DB(connection_create, db->instance, out);
}

void database_disconnect(db_connection *connection) { duckdb_v2_connection_destroy(connection); }

void database_interrupt(void *db) {
  duckdb_v2_connection_interrupt(((database *)db)->reading, NULL);
  duckdb_v2_connection_interrupt(((database *)db)->sorting, NULL);
  duckdb_v2_connection_interrupt(((database *)db)->writing, NULL);
}

void database_close(database *db) {
  interrupt_also(NULL, NULL);
  for (size_t at = 0; at < db->types.length; at += sizeof(db_type)) {
    duckdb_v2_logical_type_destroy((db_type *)(db->types.data + at));
  }
  ferry_bytes_free(&db->types);
  database_disconnect(&db->reading);
  database_disconnect(&db->sorting);
  database_disconnect(&db->writing);
  duckdb_v2_instance_destroy(&db->instance);
  duckdb_v2_environment_destroy(&db->environment);
  tables_close(db);
  if (db->scratch != NULL) ferry_scratch_close(db->scratch);
}
