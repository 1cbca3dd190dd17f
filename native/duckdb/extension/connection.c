// Registering a function takes a connection, and a connection keeps its database open. The API has
// no hook for closing, so a thread watches for the moment when ours is the last.
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "duckdb/extension/extension.h"

// A poll costs about half a millisecond, so after ten seconds without ferry's statements they slow.
enum { EAGER_POLLS = 500, EAGER_NANOS = 20 * 1000 * 1000, QUIET_NANOS = 250 * 1000 * 1000 };

// Watchers hold this for reading while they are inside DuckDB. The exiting process takes it for
// good, so that none is there when DuckDB's static objects go.
static pthread_rwlock_t exit_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static pid_t watching_process;

static void halt_watchers(void) {
  if (getpid() == watching_process) pthread_rwlock_wrlock(&exit_lock);
}

static void arrange_halt(void) {
  watching_process = getpid();
  (void)atexit(halt_watchers);
}

void ext_give_up_connection(ext_database *database) {
  pthread_mutex_lock(&database->lock);
  duckdb_connection connection = database->connection;
  duckdb_prepared_statement statement = database->count_connections;
  database->connection = NULL;
  database->count_connections = NULL;
  pthread_mutex_unlock(&database->lock);
  duckdb_destroy_prepare(&statement);
  duckdb_disconnect(&connection);
}

static bool has_other_connections(ext_database *database) {
  if (database->connection == NULL) return false;
  duckdb_result result;
  bool others = false;
  if (duckdb_execute_prepared(database->count_connections, &result) == DuckDBSuccess) {
    duckdb_data_chunk chunk = duckdb_fetch_chunk(result);
    others = *(uint64_t *)duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0)) > 1;
    duckdb_destroy_data_chunk(&chunk);
  } else {
    // A passing fault, such as a lack of memory, says nothing. A broken database says enough.
    others = duckdb_result_error_type(&result) != DUCKDB_ERROR_FATAL;
  }
  duckdb_destroy_result(&result);
  return others;
}

static void *watch(void *context) {
  ext_database *database = context;
  bool eager = true;
  for (bool needed = true; needed;) {
    nanosleep(&(struct timespec){.tv_nsec = eager ? EAGER_NANOS : QUIET_NANOS}, NULL);
    if (pthread_mutex_trylock(&database->lock) != 0) continue;
    pthread_rwlock_rdlock(&exit_lock);
    needed = has_other_connections(database);
    eager = database->quiet_polls < EAGER_POLLS;
    database->quiet_polls += eager;
    pthread_mutex_unlock(&database->lock);
    if (!needed) {
      ext_give_up_connection(database);
      ext_database_release(database);
    }
    pthread_rwlock_unlock(&exit_lock);
  }
  return NULL;
}

bool ext_watch_connection(ext_database *database) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, arrange_halt);
  if (duckdb_prepare(database->connection, "FROM system.main.duckdb_connection_count()",
                     &database->count_connections) != DuckDBSuccess) {
    // An old release cannot count them, and leaves it to ferry_disconnect().
    return true;
  }
  pthread_t thread;
  if (pthread_create(&thread, NULL, watch, ext_database_retain(database)) == 0) {
    return pthread_detach(thread) == 0;
  }
  ext_database_release(database);
  return false;
}
