// DuckDB's aggregate states as group numbers in a site's table of states.
#ifndef FERRY_DUCKDB_AGGREGATE_H
#define FERRY_DUCKDB_AGGREGATE_H

#include "duckdb/site.h"

/// DuckDB moves states, and makes many that see no row, so one is a handle that starts empty.
typedef struct duck_state {
  duck_site *site;
  uint32_t group;
  uint32_t mark;
} duck_state;

/// Every mark has these bits, by which a state can be told from other memory.
#define DUCK_MARK_MASK 0xFFF00000U
#define DUCK_EMPTY_MARK 0xFE200000U

uint32_t duck_new_mark(void);

static inline void duck_state_init(duck_state *state) {
  *state = (duck_state){.mark = DUCK_EMPTY_MARK};
}

/// The site of the first state that has seen a row, or NULL.
duck_site *duck_site_of_states(duck_state *const *states, int64_t count);

/// Adds the rows of `worker->vectors`, each to its state.
ferry_status duck_aggregate_update(duck_worker *worker, duck_state *const *states, int64_t rows,
                                   ferry_error *error);

/// Leaves the sources intact, as windows use them again.
ferry_status duck_aggregate_combine(duck_state *const *sources, duck_state *const *targets,
                                    int64_t count, ferry_error *error);

ferry_status duck_aggregate_finalize(duck_site *site, duck_state *const *states, int64_t count,
                                     duck_vector result, int64_t offset, ferry_error *error);

void duck_aggregate_destroy(duck_state *const *states, int64_t count);

#endif
