// ferry hudi
#include "cli/commands.h"
#include "cli/hudi/commands.h"
#include "cli/menu.h"

static const menu_item COMMANDS[] = {
#define COMMAND_ROW(name, summary) {#name, summary, hudi_##name##_command},
    FOR_EACH_HUDI_COMMAND(COMMAND_ROW)
#undef COMMAND_ROW
};

int hudi_command(int argc, char **argv) {
  const menu commands = {"hudi ",
                         "Looks after Hudi tables. `ferry merge --into` writes their rows.",
                         COMMANDS, FERRY_COUNT(COMMANDS)};
  return menu_dispatch(&commands, argc - 1, argv + 1);
}
