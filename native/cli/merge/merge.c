#include <stdlib.h>

#include "cli/commands.h"
#include "cli/merge/plan.h"

static const char DESCRIPTION[] =
    "Makes one row of the many versions of each key. The settings have Hudi's names:\n"
    "\n"
    "  primaryKey=COL,...        The key. Also hoodie.datasource.write.recordkey.field\n"
    "  orderingFields=COL,...    Which version is the latest; input order settles ties.\n"
    "                            Also preCombineField and hoodie.table.ordering.fields\n"
    "  hoodie.merge-engine=aggregate\n"
    "                            Merge column by column. By default the latest row wins\n"
    "  fields.COL.aggregate-function=NAME\n"
    "                            sum, product, count, min, max, first_value, last_value,\n"
    "                            first_non_null_value, last_non_null_value (the default),\n"
    "                            or a class from --jar";

typedef struct merge {
  text_list sets, jars, types;
  data_settings settings;
} merge;

static int execute(const merge *self, const ferry_property *sets, const ferry_property *types) {
  ferry_error error;
  merge_rules rules;
  job work = {0};
  text_list wanted = {0};
  ferry_status status = rules_read(sets, self->sets.count, self->jars.count > 0, &rules, &error);
  text_list_extend(&wanted, &rules.keys);
  text_list_extend(&wanted, &rules.ordering);
  if (status == FERRY_OK) status = job_open(&work, &self->settings, &wanted, &error);
  if (status == FERRY_OK) {
    status = merge_execute(&work, &rules, &self->jars, types, self->types.count, &error);
  }
  text_list_free(&wanted);
  rules_free(&rules);
  return job_close(&work, status, &error);
}

int merge_command(int argc, char **argv) {
  merge self = {.settings = DATA_SETTINGS_DEFAULTS};
  const option options[] = {
      {"set", "KEY=VALUE", "A setting. Repeats", .repeated = &self.sets},
      {"jar", "J", "A jar, or a folder of jars or classes. Repeats", .repeated = &self.jars},
      {"type", "COL=TYPE", "What to compare or aggregate a column as. Repeats",
       .repeated = &self.types},
      DATA_OPTIONS(self.settings),
      {0}};
  const command_line line = {.usage = "--set KEY=VALUE ... [OPTIONS] INPUT [-o OUT]",
                             .description = DESCRIPTION,
                             .options = options,
                             .operand = &self.settings.input,
                             .required_operand = "INPUT"};
  int status = EXIT_OK;
  if (options_parse(&line, argc, argv, &status)) {
    ferry_property *sets = options_properties("set", &self.sets);
    ferry_property *types = sets != NULL ? options_properties("type", &self.types) : NULL;
    status = types != NULL ? execute(&self, sets, types) : EXIT_USAGE;
    free(types);
    free(sets);
  }
  options_free(&line);
  return status;
}
