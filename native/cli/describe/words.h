// Text that the tools for authors share.
#ifndef FERRY_CLI_DESCRIBE_WORDS_H
#define FERRY_CLI_DESCRIBE_WORDS_H

#include "cli/report.h"

/// Ends the present line of the results with `text`, whose further lines are indented. A control
/// character, which a jar's author may have put there, becomes a space.
void print_indented(const char *text, int indent);

#endif
