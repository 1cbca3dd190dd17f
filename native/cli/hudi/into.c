#include "cli/hudi/into.h"

typedef struct writing {
  job *work;
  const hudi_target *table;
} writing;

static ferry_status commit(void *context, const char *query, ferry_error *error) {
  const writing *self = context;
  hudi_spec spec = rows_spec(self->table, &self->work->in, &self->work->out.names);
  return rows_commit(&self->work->in.db, &spec, query, error);
}

static ferry_status pass_all(void *context, ferry_error *error) {
  const writing *self = context;
  const char **types = NULL;
  FERRY_TRY(rows_choose_types(self->work, self->table, &types, error));
  return rows_pass(self->work, self->table, types, error);
}

static ferry_status write_input(job *work, hudi_target *table, const function_source *source,
                                ferry_error *error) {
  FERRY_TRY(hudi_register(&work->in.db, error));
  if (table->rules.aggregate) return hudi_combine(work, table, source, error);
  writing self = {work, table};
  work->out.sink = (output_sink){commit, &self};
  return job_apply(work, true, pass_all, &self, error);
}

static ferry_status open_and_write(hudi_target *table, const data_settings *settings,
                                   const function_source *source, ferry_error *error) {
  const char *applied_by = pairs_find(table->facts, "applied_by");
  if (applied_by != NULL) {
    rows_report_repeat(applied_by);
    return FERRY_OK;
  }
  job work;
  ferry_status status = job_open(&work, settings, &table->rules.keys, error);
  if (status == FERRY_OK) status = write_input(&work, table, source, error);
  return job_close(&work, status, error);
}

ferry_status hudi_merge_into(hudi_target *table, data_settings settings,
                             const function_source *source, ferry_error *error) {
  if (settings.output != NULL || settings.output_format != NULL)
    return fail_usage(error, "--into goes with neither --output nor --format");
  if (settings.partition_by.count > 0) {
    return fail_usage(error,
                      "a table's partitions are not --partition-by, but --set "
                      "hoodie.datasource.write.partitionpath.field=COL,...");
  }
  if (table->batch_id != NULL && *table->batch_id == '\0')
    return fail_usage(error, "--batch-id is empty");
  settings.has_sink = true;
  FERRY_TRY(hudi_share_memory(&settings.memory_mib, error));
  ferry_status status = target_describe(table, source->jars.count > 0, error);
  if (status == FERRY_OK) status = open_and_write(table, &settings, source, error);
  rules_free(&table->rules);
  return status;
}
