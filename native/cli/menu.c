#include "cli/menu.h"

static void print_help(const menu *commands, FILE *to) {
  fprintf(to, "%s\n\nUsage: ferry %sCOMMAND [OPTIONS]\n\n", commands->description,
          commands->prefix);
  for (size_t i = 0; i < commands->count; i++) {
    fprintf(to, "  %-10s%s\n", commands->items[i].name, commands->items[i].summary);
  }
  fprintf(to, "\n`ferry %sCOMMAND --help` lists a command's options.\n", commands->prefix);
}

int menu_dispatch(const menu *commands, int argc, char **argv) {
  if (argc == 0) {
    print_help(commands, stderr);
    return EXIT_USAGE;
  }
  const char *name = argv[0];
  if (strcmp(name, "help") == 0 && argc > 1)
    return menu_dispatch(commands, 2, (char *[]){argv[1], "--help", NULL});
  if (strcmp(name, "help") == 0 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
    print_help(commands, results());
    return EXIT_OK;
  }
  const char **names = arena_allocate(commands->count, sizeof *names);
  for (size_t i = 0; i < commands->count; i++) {
    names[i] = commands->items[i].name;
    if (strcmp(name, names[i]) != 0) continue;
    argv[0] = (char *)arena_format("%s%s", commands->prefix, name);
    return commands->items[i].main(argc, argv);
  }
  const char *near = ferry_nearest_name(name, names, commands->count);
  if (near != NULL) return report_usage("unknown command '%s'. Did you mean '%s'?", name, near);
  return report_usage("unknown command '%s'. `ferry %s--help` lists the commands.", name,
                      commands->prefix);
}
