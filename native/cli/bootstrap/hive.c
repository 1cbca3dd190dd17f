// A table of `ferry hive` as the source of a bootstrap. dev.ferry.hiveql.hudi.Export answers.
#include "cli/bootstrap/source.h"
#include "cli/hive/session.h"

// What precedes the answer in an outcome.
enum { ANSWER = 2 };

static ferry_status read_table(bootstrap_source *self, hudi_target *table, source_rows rows,
                               const text_list *columns, output_sink sink, ferry_error *error) {
  (void)columns;  // DuckDB leaves out those that the sink does not use.
  if (table->types.count > 0)
    return fail_usage(error, "--type is for files, and a Hive table has its types");
  message order = {0};
  message_add(&order, "export");
  message_add(&order, "rows");
  for (size_t i = 0; i < self->partition_count; i++) {
    if (rows == ROWS_ALL || (rows == ROWS_REWRITTEN && !self->partitions[i].stays))
      message_add(&order, self->partitions[i].path);
  }
  ferry_items answer;
  FERRY_TRY(hive_session_ask(self->state, &order, &answer, error));
  return sink.take(sink.context, arena_format("%s", message_text(answer, ANSWER)), error);
}

static ferry_status close_table(bootstrap_source *self, ferry_status status, ferry_error *error) {
  (void)error;
  hive_driver_close(&((hive_session *)self->state)->driver);
  return status;
}

static ferry_status start(hive_session *session, const hive_settings *hive, ferry_error *error) {
  message order = {0};
  const char *const words[] = {"start", "flag", "silent", "", "flag", "warehouse", hive->warehouse};
  for (size_t i = 0; i < FERRY_COUNT(words); i++) message_add(&order, words[i]);
  FERRY_TRY(hive_session_order(session, &order, error));
  for (size_t i = 0; i < hive->jars.count; i++) {
    message_add(&order, "statement");
    message_add(&order, arena_format("ADD JAR %s", hive->jars.items[i]));
    FERRY_TRY(hive_session_order(session, &order, error));
  }
  return FERRY_OK;
}

static void take_fact(bootstrap_source *self, const char *kind, const char *text) {
  if (strcmp(kind, "folder") == 0) self->folder = arena_format("%s", text);
  if (strcmp(kind, "managed") == 0) self->is_managed = true;
  if (strcmp(kind, "column") == 0) text_list_add(&self->names, text_format("%s", text));
  if (strcmp(kind, "level") == 0) text_list_add(&self->partition_columns, text_format("%s", text));
  if (strcmp(kind, "partition") == 0) source_add_partition(self, text);
  if (strcmp(kind, "file") == 0) source_add_file(self, text);
}

ferry_status source_open_hive(bootstrap_source *self, const data_settings *settings,
                              const hive_settings *hive, ferry_error *error) {
  hive_session *session = arena_allocate(1, sizeof *session);
  *self = (bootstrap_source){
      .label = settings->input, .read = read_table, .close = close_table, .state = session};
  hive_engine_options engine = {hive->line, settings->threads, settings->memory_mib};
  FERRY_TRY(hive_driver_open(&session->driver, engine, ":memory:", error));
  self->db = hive_engine_database(session->driver.engine);
  FERRY_TRY(start(session, hive, error));
  message order = {0};
  message_add(&order, "export");
  message_add(&order, "open");
  message_add(&order, settings->input);
  ferry_items facts;
  FERRY_TRY(hive_session_ask(session, &order, &facts, error));
  for (int64_t i = ANSWER; i < facts.count; i += 2)
    take_fact(self, message_text(facts, i), message_text(facts, i + 1));
  return FERRY_OK;
}
