// ferry hudi bootstrap
#include <unistd.h>

#include "cli/bootstrap/migration.h"
#include "cli/hudi/commands.h"

static const char DESCRIPTION[] =
    "Makes the Hudi table TABLE, a new folder, of SOURCE: a file, a partitioned folder, or a\n"
    "table of `ferry hive` as NAME or DATABASE.NAME. SOURCE is never changed.\n"
    "\n"
    "  FULL_RECORD     Rewrites the rows, from any format\n"
    "  METADATA_ONLY   Leaves Parquet files where they are, and writes only their keys\n"
    "\n"
    "The settings are those of `ferry merge --into`, and primaryKey is required. With\n"
    "hoodie.bootstrap.mode.selector.regex=PATTERN, the partitions whose whole path matches get\n"
    "the mode, and the rest the other one.";

typedef struct bootstrap {
  const char *mode;
  text_list operands;
  hudi_target table;
  hive_settings hive;
  data_settings settings;
} bootstrap;

static bool names_hive_table(const bootstrap *self) {
  static const char NAME[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  const char *source = self->settings.input;
  const char *rest = source + strspn(source, NAME);
  if (*rest == '.' && rest > source) rest += 1 + strspn(rest + 1, NAME);
  if (*rest != '\0') return false;
  bool is_file_name = format_named(NULL, source).format != FORMAT_UNKNOWN;
  return self->hive.warehouse != NULL || (access(source, F_OK) != 0 && !is_file_name);
}

static ferry_status execute(void *context, ferry_error *error) {
  bootstrap *self = context;
  if (self->operands.count != 2 || !*self->operands.items[0] || !*self->operands.items[1])
    return fail_usage(error, "give SOURCE and then TABLE");
  self->settings.input = self->operands.items[0];
  self->table.folder = self->operands.items[1];
  self->settings.has_sink = true;
  FERRY_TRY(hudi_share_memory(&self->settings.memory_mib, error));
  bootstrap_source source;
  ferry_status status = names_hive_table(self)
                            ? source_open_hive(&source, &self->settings, &self->hive, error)
                            : source_open_files(&source, &self->settings, error);
  if (status == FERRY_OK)
    status = migration_run(&source, &self->table, self->mode, self->settings.threads, error);
  rules_free(&self->table.rules);
  return source_close(&source, status, error);
}

int hudi_bootstrap_command(int argc, char **argv) {
  bootstrap self = {.hive = {.line = "3.1"}, .settings = DATA_SETTINGS_DEFAULTS};
  const option options[] = {
      {"mode", "MODE", "FULL_RECORD or METADATA_ONLY", .text = &self.mode},
      {"set", "KEY=VALUE", "A setting. Repeats", .pairs = &self.table.sets},
      {"type", "COL=TYPE", "The type of a column of files. Repeats", .pairs = &self.table.types},
      {"warehouse", "DIR", "Where a Hive table is kept (default: in your data folder)",
       .text = &self.hive.warehouse},
      {"hive-version", "LINE", "2.3, 3.1 (default) or 4.0", .text = &self.hive.line},
      {"jar", "J", "A jar with a Hive table's SerDe. Repeats", .repeated = &self.hive.jars},
      INPUT_OPTIONS(self.settings),
      {"memory-mib", "N", "What the process may use", .number = &self.settings.memory_mib},
      {"threads", "N", "Default: all cores", .number = &self.settings.threads},
      {0}};
  const command_line line = {.usage = "--mode MODE --set primaryKey=COL [OPTIONS] SOURCE TABLE",
                             .description = DESCRIPTION,
                             .options = options,
                             .operands = &self.operands};
  return options_run(&line, argc, argv, execute, &self);
}
