// ferry hudi compact, clean and timeline
#include <stdlib.h>

#include "cli/hudi/commands.h"
#include "cli/hudi/functions.h"
#include "cli/json.h"

typedef struct upkeep {
  const char *function;
  const char *table;
  property_list sets;
  int64_t memory_mib;
  const char *format;
} upkeep;

static ferry_status ask(const upkeep *self, text_list *cells, ferry_error *error) {
  hudi_spec spec = {0};
  spec_add(&spec, "table", self->table);
  spec_add_pairs(&spec, "settings", self->sets);
  return hudi_run_alone(hudi_call(self->function, &spec, NULL), cells, error);
}

static ferry_status serve(void *context, ferry_error *error) {
  upkeep *self = context;
  text_list lines = {0};
  FERRY_TRY(hudi_take_memory(self->memory_mib, error));
  ferry_status status = ask(self, &lines, error);
  for (size_t i = 0; i < lines.count; i++) fprintf(results(), "%s\n", lines.items[i]);
  text_list_free(&lines);
  return status;
}

static int run_service(const char *function, const char *description, int argc, char **argv) {
  upkeep self = {.function = function};
  const option options[] = {
      {"set", "KEY=VALUE", "One of Hudi's settings. Repeats", .pairs = &self.sets},
      {"memory-mib", "N", "What the process may use", .number = &self.memory_mib},
      {0}};
  const command_line line = {"[OPTIONS] TABLE", description, options, .operand = &self.table,
                             .required_operand = "TABLE"};
  return options_run(&line, argc, argv, serve, &self);
}

int hudi_compact_command(int argc, char **argv) {
  return run_service("hudi_compact",
                     "Merges the logs of a merge-on-read table into new base files, so that\n"
                     "--read-optimized sees their rows and other reads are quicker.",
                     argc, argv);
}

int hudi_clean_command(int argc, char **argv) {
  return run_service(
      "hudi_clean",
      "Rolls back failed writes, removes the files that the last ten commits do not\n"
      "need, and archives old instants. --set hoodie.clean.commits.retained=N keeps\n"
      "another number.",
      argc, argv);
}

static const struct {
  const char *name;
  int width;  ///< Negative for text, which is set to the left.
} COLUMNS[] = {{"instant", -17},   {"action", -13},  {"state", -9},
               {"operation", -11}, {"inserted", 10}, {"updated", 10},
               {"deleted", 10},    {"files", 6},     {"batch_id", -1}};
enum { WIDTH = FERRY_COUNT(COLUMNS) };

static void print_row(char *const *cells) {
  size_t used = WIDTH;
  while (cells != NULL && *cells[used - 1] == '\0') used--;
  for (size_t i = 0; i + 1 < used; i++)
    fprintf(results(), "%*s  ", COLUMNS[i].width, cells != NULL ? cells[i] : COLUMNS[i].name);
  int last = COLUMNS[used - 1].width;
  print_indented(
      arena_format("%*s", last > 0 ? last : 0, cells != NULL ? cells[used - 1] : "batch_id"), 0);
}

static void print_json(const text_list *cells) {
  json out = {0};
  json_open(&out, NULL, '[');
  for (size_t i = 0; i < cells->count; i++) {
    const char *cell = cells->items[i];
    if (i % WIDTH == 0) json_open(&out, NULL, '{');
    if (*cell != '\0' && COLUMNS[i % WIDTH].width > 0) {
      json_whole(&out, COLUMNS[i % WIDTH].name, strtoll(cell, NULL, 10));
    } else {
      json_text(&out, COLUMNS[i % WIDTH].name, *cell != '\0' ? cell : NULL);
    }
    if (i % WIDTH == WIDTH - 1) json_close(&out, '}');
  }
  json_close(&out, ']');
}

static ferry_status list_instants(void *context, ferry_error *error) {
  const upkeep *self = context;
  bool as_json = false;
  FERRY_TRY(json_wanted(self->format, &as_json, error));
  text_list cells = {0};
  ferry_status status = ask(self, &cells, error);
  if (status == FERRY_OK && as_json) print_json(&cells);
  if (status == FERRY_OK && !as_json) print_row(NULL);
  for (size_t i = 0; !as_json && i < cells.count; i += WIDTH) print_row(cells.items + i);
  text_list_free(&cells);
  return status;
}

int hudi_timeline_command(int argc, char **argv) {
  upkeep self = {.function = "hudi_timeline"};
  const option options[] = {{"format", "text|json", "Default: text", .text = &self.format}, {0}};
  const command_line line = {"[OPTIONS] TABLE",
                             "Lists the instants that are not archived, oldest first.", options,
                             .operand = &self.table, .required_operand = "TABLE"};
  return options_run(&line, argc, argv, list_instants, &self);
}
