// A call of a function in a query: bound once, and run by DuckDB's threads through workers.
#ifndef FERRY_DUCKDB_SITE_H
#define FERRY_DUCKDB_SITE_H

#include <stdatomic.h>

#include "duckdb/host.h"
#include "duckdb/vectors.h"

/// The arguments of a call as DuckDB has them.
typedef struct duck_arguments {
  size_t count;
  const ferry_type *const *types;
  const bool *constants;
  /// Gives a vector whose row 0 is constant `index` as `type`. It must last until the site is open.
  ferry_status (*constant)(void *context, size_t index, const ferry_type *type, duck_vector *out,
                           ferry_error *error);
  void *context;
  bool can_cast;  ///< The caller casts arguments to the types that the call was bound to.
  const ferry_type *result;  ///< The result that DuckDB expects already, or NULL.
} duck_arguments;

/// Growing arrays of group numbers.
typedef struct duck_groups {
  uint32_t *numbers;
  size_t count;
  size_t capacity;
} duck_groups;

/// What one thread needs to run a site. DuckDB's own per-thread state moves between threads and is
/// missing for aggregates, so a thread takes a worker for each chunk.
typedef struct duck_worker {
  struct duck_worker *next;
  duck_site *site;
  duck_vector *vectors;  ///< The caller puts the arguments here.
  duck_reader **readers;
  ferry_column *columns;
  duck_writer *writer;
  ferry_scalar *scalar;
  ferry_table *table;
  ferry_aggregation *aggregation;
  duck_groups groups;
  duck_groups source_groups;
  duck_groups spare_groups;
  void *casts;  ///< For the caller.
  void (*free_casts)(void *casts);
} duck_worker;

enum { DUCK_BERTHS = 64, DUCK_CACHE_LINE = 64 };

/// Where a thread leaves its worker between chunks, so that the worker stays in that core's cache.
typedef struct duck_berth {
  char apart[DUCK_CACHE_LINE - sizeof(duck_worker *)];
  _Atomic(duck_worker *) worker;
} duck_berth;

struct duck_site {
  duck_site *next;
  duck_site **link;
  duck_host *host;
  atomic_long references;
  ferry_definition *definition;
  const ferry_definition_info *info;
  ferry_call *call;
  const ferry_signature *signature;
  ferry_type *vector_type;  ///< Of the results.
  bool *needs_cast;         ///< For each argument.
  void *casts;              ///< For the caller.
  void (*free_casts)(void *casts);
  _Atomic int64_t live_states;
  _Atomic uint32_t mark;  ///< Tells the present states from those that were freed by settling.
  atomic_bool spoiled;    ///< A failure may have left its states or its classes unusable.

  pthread_mutex_t lock;
  duck_worker *idle;
  size_t busy;  ///< Workers that are in use or in a berth.
  bool active;
  ferry_aggregation *states;
  uint32_t next_group;
  duck_groups free_groups;

  duck_berth berths[DUCK_BERTHS];
  char apart[DUCK_CACHE_LINE];
  _Atomic int64_t rows;  ///< Every thread writes it, so it has a cache line to itself.
};

/// Resolves `name` and binds it.
ferry_status duck_site_open(duck_host *host, const char *name, const duck_arguments *arguments,
                            duck_site **out, ferry_error *error);
duck_site *duck_site_retain(duck_site *site);
void duck_site_release(duck_site *site);

/// Closes its instances and frees its states, unless a thread is in it. It can be run afresh.
void duck_site_settle(duck_site *site);

/// Reports that the function threw as an instance closed or a state was freed.
void duck_site_note_close_failure(duck_site *site, const ferry_error *error);

ferry_status duck_worker_take(duck_site *site, duck_worker **out, ferry_error *error);

/// Gives back a worker whose work ended with `status`, and returns that.
ferry_status duck_worker_return(duck_worker *worker, ferry_status status);

/// Views `worker->vectors` as a batch.
ferry_status duck_worker_batch(duck_worker *worker, int64_t rows, ferry_batch *batch,
                               ferry_error *error);

/// Completes the result vector, naming the function in any error.
ferry_status duck_worker_finish(duck_worker *worker, ferry_error *error);

/// Runs a scalar, or a table function as a scalar that gives a list of rows.
ferry_status duck_worker_run(duck_worker *worker, int64_t rows, duck_vector result,
                             ferry_error *error);

#endif
