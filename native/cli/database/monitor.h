// Shows a query's progress from a thread of its own, as the main thread is busy inside DuckDB.
#ifndef FERRY_CLI_DATABASE_MONITOR_H
#define FERRY_CLI_DATABASE_MONITOR_H

#include "cli/database/database.h"

/// Does nothing unless standard error is a terminal. `label` must last until monitor_stop.
void monitor_start(db_connection connection, const char *label);
void monitor_stop(void);
bool monitor_is_on(void);

/// Tells of a query within the query, during which the outer one's progress may stand still.
void monitor_note(double fraction, int64_t rows);

/// Stops it if results go to a terminal too. To be called before printing any.
void monitor_yield_terminal(void);

#endif
