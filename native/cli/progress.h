// A progress bar on standard error, drawn only on a terminal and only once work takes a while.
#ifndef FERRY_CLI_PROGRESS_H
#define FERRY_CLI_PROGRESS_H

#include <stdint.h>

/// Cheap enough to call for every batch, from any thread. `fraction` (0 to 1) and `rows` are each
/// negative where unknown.
void progress_show(const char *label, double fraction, int64_t rows);

/// Erases the bar. Messages do so by themselves.
void progress_clear(void);

/// For when results go to the terminal too.
void progress_disable(void);

#endif
