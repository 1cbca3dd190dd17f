#include "cli/database/tables.h"

#include <pthread.h>
#include <stdlib.h>

#include "cli/database/table_call.h"

typedef struct known_table {
  struct known_table *next;
  const char *name;
  ferry_function_options options;
  ferry_function *function;
} known_table;

typedef struct known_tables {
  pthread_mutex_t lock;
  known_table *first;
  ferry_catalog *catalog;
} known_tables;

static ferry_status open_tables(database *db, ferry_error *error) {
  if (db->tables != NULL) return FERRY_OK;
  db->tables = allocate(1, sizeof *db->tables);
  pthread_mutex_init(&db->tables->lock, NULL);
  FERRY_TRY(table_scan_register(db, error));
  return table_rows_register(db, error);
}

ferry_status tables_add(database *db, const char *name, ferry_function_options options,
                        ferry_error *error) {
  FERRY_TRY(open_tables(db, error));
  known_table *added = allocate(1, sizeof *added);
  options.kind = FERRY_KIND_TABLE;
  pthread_mutex_lock(&db->tables->lock);
  *added = (known_table){db->tables->first, name, options, NULL};
  db->tables->first = added;
  pthread_mutex_unlock(&db->tables->lock);
  return FERRY_OK;
}

ferry_status tables_add_catalog(database *db, ferry_catalog *catalog, ferry_error *error) {
  FERRY_TRY(open_tables(db, error));
  db->tables->catalog = catalog;
  return FERRY_OK;
}

static ferry_status bind_in_catalog(ferry_catalog *catalog, const char *name,
                                    const ferry_bind_options *options, ferry_call **out,
                                    ferry_error *error) {
  ferry_call_site site = FERRY_OPTIONS(ferry_call_site, .arguments = options->arguments,
                                       .argument_count = options->argument_count);
  ferry_definition *definition = NULL;
  FERRY_TRY(ferry_catalog_resolve(catalog, name, &site, &definition, error));
  ferry_status status = ferry_definition_inspect(definition)->kind == FERRY_KIND_TABLE
                            ? ferry_catalog_bind(catalog, definition, options, out, error)
                            : ferry_fail(error, FERRY_MISMATCH, "%s is no table function", name);
  ferry_definition_release(definition);
  return status;
}

ferry_status tables_bind(database *db, const char *name, const ferry_bind_options *options,
                         ferry_call **out, ferry_error *error) {
  known_tables *all = db->tables;
  pthread_mutex_lock(&all->lock);
  known_table *known = all->first;
  while (known != NULL && strcmp(known->name, name) != 0) known = known->next;
  ferry_status status = known == NULL || known->function != NULL
                            ? FERRY_OK
                            : ferry_function_load(&known->options, &known->function, error);
  pthread_mutex_unlock(&all->lock);
  FERRY_TRY(status);
  if (known != NULL) return ferry_call_bind(known->function, options, out, error);
  if (all->catalog != NULL) return bind_in_catalog(all->catalog, name, options, out, error);
  return ferry_fail(error, FERRY_NOT_FOUND, "there is no table function %s", name);
}

void tables_close(database *db) {
  if (db->tables == NULL) return;
  for (known_table *each = db->tables->first, *next; each != NULL; each = next) {
    next = each->next;
    ferry_function_release(each->function);
    free(each);
  }
  pthread_mutex_destroy(&db->tables->lock);
  free(db->tables);
  db->tables = NULL;
}
