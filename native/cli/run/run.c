#include "cli/commands.h"
#include "cli/report.h"

int run_command(int argc, char **argv) {
  (void)argc;
  return report_failure("`ferry %s` is not written yet", argv[0]);
}
