
#include "cli/commands.h"
#include "cli/hudi/into.h"
#include "cli/merge/plan.h"

static const char DESCRIPTION[] =
    "Makes one row of the many versions of each key. The settings have Hudi's names:\n"
    "\n"
    "  primaryKey=COL,...        The key. Also hoodie.datasource.write.recordkey.field\n"
    "  orderingFields=COL,...    Which version is the latest; input order settles ties.\n"
    "                            Also preCombineField and hoodie.table.ordering.fields\n"
    "  hoodie.datasource.write.partitionpath.field=COL,...\n"
    "                            A key is unique only within its partition\n"
    "  hoodie.payload.delete.field=COL and hoodie.payload.delete.marker=TEXT\n"
    "                            Rows that delete their key, besides _hoodie_is_deleted\n"
    "  hoodie.merge-engine=aggregate\n"
    "                            Merge column by column. By default the latest row wins\n"
    "  fields.COL.aggregate-function=NAME\n"
    "                            A shipped aggregate without its ferry_, such as sum or max, or a\n"
    "                            class from --jar. Default: last_non_null_value\n"
    "\n"
    "--into creates the table if need be, and otherwise takes these from it. It also has:\n"
    "\n"
    "  type=cow|mor              Copy-on-write, the default, or merge-on-read\n"
    "  hoodie.datasource.write.operation=upsert|insert|bulk_insert|delete";

typedef struct merge {
  function_source source;
  property_list sets, types;
  const char *into, *batch_id;
  data_settings settings;
} merge;

static ferry_status execute(void *context, ferry_error *error) {
  const merge *self = context;
  if (self->into != NULL) {
    hudi_target table = {self->into, self->batch_id, self->sets, .types = self->types};
    return hudi_merge_into(&table, self->settings, &self->source, error);
  }
  if (self->batch_id != NULL) return fail_usage(error, "--batch-id needs --into");
  merge_rules rules;
  job work = {0};
  ferry_function *early = NULL;
  text_list wanted = {0};
  ferry_status status = rules_read(self->sets, self->source.jars.count > 0, &rules, error);
  text_list_extend(&wanted, &rules.keys);
  text_list_extend(&wanted, &rules.ordering);
  if (status == FERRY_OK) {
    // Only to have the JVM ready. Any fault shows again when the columns' aggregates are loaded.
    background_load load;
    background_load_start(&load, function_options(&(function_source){0}, "ferry_last_value"));
    status = job_open(&work, &self->settings, &wanted, error);
    background_load_finish(&load, &early, NULL);
  }
  if (status == FERRY_OK) status = merge_execute(&work, &rules, &self->source, self->types, error);
  text_list_free(&wanted);
  ferry_function_release(early);
  rules_free(&rules);
  return job_close(&work, status, error);
}

int merge_command(int argc, char **argv) {
  merge self = {.settings = DATA_SETTINGS_DEFAULTS};
  const option options[] = {
      {"set", "KEY=VALUE", "A setting. Repeats", .pairs = &self.sets},
      {"into", "TABLE", "Merge into the Hudi table in this folder, as one commit",
       .text = &self.into},
      {"batch-id", "ID", "Do nothing if the table has had a batch of this id",
       .text = &self.batch_id},
      JAR_OPTIONS(self.source),
      SESSION_OPTIONS,
      {"type", "COL=TYPE", "What to compare or aggregate a column as. Repeats",
       .pairs = &self.types},
      DATA_OPTIONS(self.settings),
      {0}};
  const command_line line = {.usage = "--set KEY=VALUE ... [OPTIONS] INPUT [-o OUT | --into TABLE]",
                             .description = DESCRIPTION,
                             .options = options,
                             .operand = &self.settings.input,
                             .required_operand = "INPUT"};
  return options_run(&line, argc, argv, execute, &self);
}
