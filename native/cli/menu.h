// A choice of commands by the next word of the command line.
#ifndef FERRY_CLI_MENU_H
#define FERRY_CLI_MENU_H

#include "cli/arena.h"

typedef struct menu_item {
  const char *name;
  const char *summary;
  int (*main)(int argc, char **argv);
} menu_item;

typedef struct menu {
  const char *prefix;  ///< The words between "ferry " and the name, each with a space after it.
  const char *description;
  const menu_item *items;
  size_t count;
} menu;

/// Runs the command that argv[0] names, or prints help. Returns the exit status.
int menu_dispatch(const menu *commands, int argc, char **argv);

#endif
