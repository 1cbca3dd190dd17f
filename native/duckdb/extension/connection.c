// Registering a function takes a connection, and a connection keeps its database open. The API has
// no hook for closing, so a thread watches for the moment when ours is the last.
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "duckdb/extension/extension.h"

// A poll costs about half a millisecond, so after ten seconds without ferry's statements they slow.
enum { EAGER_POLLS = 500, EAGER_NANOS = 20 * 1000 * 1000, QUIET_NANOS = 250 * 1000 * 1000 };
static const long NANOS_PER_SECOND = 1000000000;

static pthread_mutex_t watch_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t watch_changed = PTHREAD_COND_INITIALIZER;
static size_t watchers;
static bool exiting;
static _Atomic pid_t watching_process;

// Each watcher takes a last look, so that a database that was closed just now is checkpointed, and
// none is inside DuckDB or the JVM when their static objects go.
static void end_watchers(void) {
  if (getpid() != watching_process) return;
  pthread_mutex_lock(&watch_lock);
  exiting = true;
  pthread_cond_broadcast(&watch_changed);
  while (watchers > 0) pthread_cond_wait(&watch_changed, &watch_lock);
  pthread_mutex_unlock(&watch_lock);
}

// Exit handlers run last first, so this one must come after the JVM's library has been loaded.
void ext_note_possible_jvm(void) {
  static atomic_bool noted;
  void *jvm = noted ? NULL : dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
  if (jvm == NULL) return;
  (void)dlclose(jvm);
  if (!atomic_exchange(&noted, true)) (void)atexit(end_watchers);
}

static void count_watchers(int change) {
  pthread_mutex_lock(&watch_lock);
  watchers += change;
  pthread_cond_broadcast(&watch_changed);
  pthread_mutex_unlock(&watch_lock);
}

// Returns false if the process is exiting.
static bool pause_for(long nanos) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += (until.tv_nsec + nanos) / NANOS_PER_SECOND;
  until.tv_nsec = (until.tv_nsec + nanos) % NANOS_PER_SECOND;
  pthread_mutex_lock(&watch_lock);
  if (!exiting) pthread_cond_timedwait(&watch_changed, &watch_lock, &until);
  bool goes_on = !exiting;
  pthread_mutex_unlock(&watch_lock);
  return goes_on;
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
  bool needed = true;
  for (bool goes_on = true; needed && goes_on;) {
    goes_on = pause_for(eager ? EAGER_NANOS : QUIET_NANOS);
    if (pthread_mutex_trylock(&database->lock) != 0) continue;
    needed = has_other_connections(database);
    eager = database->quiet_polls < EAGER_POLLS;
    database->quiet_polls += eager;
    pthread_mutex_unlock(&database->lock);
  }
  if (!needed) ext_give_up_connection(database);
  ext_database_release(database);
  count_watchers(-1);
  return NULL;
}

bool ext_watch_connection(ext_database *database) {
  // The child of a `fork` has none of its parent's watchers to wait for.
  if (atomic_compare_exchange_strong(&watching_process, &(pid_t){0}, getpid()))
    (void)atexit(end_watchers);
  if (duckdb_prepare(database->connection, "FROM system.main.duckdb_connection_count()",
                     &database->count_connections) != DuckDBSuccess) {
    // An old release cannot count them, and leaves it to ferry_disconnect().
    return true;
  }
  pthread_t thread;
  count_watchers(1);
  if (pthread_create(&thread, NULL, watch, ext_database_retain(database)) == 0) {
    return pthread_detach(thread) == 0;
  }
  count_watchers(-1);
  ext_database_release(database);
  return false;
}
