#include "cli/hive/stored.h"

#include <stdlib.h>

#include "cli/arena.h"

ferry_status hive_stored_change(ferry_catalog *catalog, const char *statement, ferry_error *error) {
  ferry_statement *parsed = NULL;
  FERRY_TRY(ferry_statement_parse(statement, NULL, &parsed, error));
  ferry_status status = ferry_catalog_execute(catalog, parsed, NULL, NULL, error);
  ferry_statement_release(parsed);
  return status;
}

ferry_status hive_stored_list(ferry_catalog *catalog, message *reply, ferry_error *error) {
  ferry_definition_list all;
  FERRY_TRY(ferry_catalog_list(catalog, NULL, &all, error));
  for (size_t i = 0; i < all.count; i++) {
    const ferry_definition_info *info = ferry_definition_inspect(all.items[i]);
    if (!info->shipped && !info->outer) message_add(reply, info->name);
  }
  ferry_definition_list_release(&all);
  return FERRY_OK;
}

static void add_resource(void *reply, const ferry_file *file, bool is_jar) {
  message_add(reply, is_jar ? "jar" : file->archive ? "archive" : "file");
  message_add(reply, file->name);
  message_add(reply, file->path);
}

static bool parse_row(void *out, const char *const *cells) {
  ferry_statement **first = out;
  return *first != NULL || ferry_statement_parse(cells[0], NULL, first, NULL) == FERRY_OK;
}

// The driver would run the class without these, and so perhaps to other values.
static ferry_status refuse_additions(ferry_catalog *catalog, const char *name, ferry_error *error) {
  ferry_statement *show = NULL;
  ferry_statement *create = NULL;
  const char *dot = strchr(name, '.');
  const char *database = dot != NULL ? arena_copy(name, (size_t)(dot - name)) : "default";
  FERRY_TRY(
      ferry_statement_parse(arena_format("SHOW CREATE FUNCTION %s.%s", arena_quoted(database, '`'),
                                         arena_quoted(dot != NULL ? dot + 1 : name, '`')),
                            NULL, &show, error));
  ferry_status status = ferry_catalog_execute(catalog, show, parse_row, &create, error);
  const char *addition = NULL;
  if (status == FERRY_OK) {
    const ferry_statement_info *info = ferry_statement_inspect(create);
    if (info->signature != NULL || info->result != NULL) addition = "declared types";
    for (size_t i = 0; i < info->property_count; i++) {
      const char *key = info->properties[i].key;
      if (strcasecmp(key, "hive_version") != 0 && strcasecmp(key, "sha256") != 0) {
        addition = arena_format("the property %s", key);
      }
    }
  }
  ferry_statement_release(show);
  ferry_statement_release(create);
  if (addition == NULL) return status;
  return ferry_fail(error, FERRY_UNSUPPORTED,
                    "%s was created with %s, which only `ferry sql` applies", name, addition);
}

static ferry_status extract(ferry_catalog *catalog, ferry_definition *definition,
                            const char *parent, message *reply, ferry_error *error) {
  const ferry_definition_info *info = ferry_definition_inspect(definition);
  FERRY_TRY(refuse_additions(catalog, info->name, error));
  char *folder = (char *)arena_format("%s/function-XXXXXX", parent);
  if (mkdtemp(folder) == NULL) return ferry_fail(error, FERRY_IO, "cannot make %s: %m", folder);
  message_add(reply, info->class_name);
  return ferry_catalog_extract(catalog, definition, folder, add_resource, reply, error);
}

ferry_status hive_stored_extract(ferry_catalog *catalog, const char *name, const char *parent,
                                 message *reply, ferry_error *error) {
  ferry_definition_list found;
  FERRY_TRY(ferry_catalog_list(catalog, name, &found, error));
  ferry_status status = found.count > 0
                            ? extract(catalog, found.items[0], parent, reply, error)
                            : ferry_fail(error, FERRY_NOT_FOUND, "%s was dropped just now", name);
  ferry_definition_list_release(&found);
  return status;
}
