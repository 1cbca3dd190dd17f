// Loading a definition's function, and binding it.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/scratch.h"
#include "buffers/memory.h"
#include "native/catalog/catalog.h"

static ferry_status load_native(const ferry_statement *statement, const char *library,
                                ferry_function **out, ferry_error *error) {
  ferry_signature signature = *ferry_declared_signature(statement);
  signature.result = statement->result;
  ferry_bytes properties = {0};
  ferry_statement_runtime_properties(statement, &properties);
  ferry_native_options options =
      FERRY_OPTIONS(ferry_native_options, .library = library, .symbol = statement->class_name,
                    .name = statement->info.name, .signature = &signature,
                    .takes_columns = statement->takes_columns,
                    .volatility = ferry_statement_volatility(statement),
                    .properties = FERRY_ITEMS(properties, ferry_property),
                    .property_count = FERRY_LENGTH(properties, ferry_property));
  ferry_status status =
      properties.failed ? ferry_no_memory(error) : ferry_function_load_native(&options, out, error);
  ferry_bytes_free(&properties);
  return status;
}

static ferry_status load_java(const ferry_statement *statement, const ferry_bytes *jars,
                              const ferry_bytes *files, ferry_function **out, ferry_error *error) {
  ferry_bytes properties = {0};
  ferry_statement_runtime_properties(statement, &properties);
  ferry_function_options options = FERRY_OPTIONS(
      ferry_function_options, .class_name = statement->class_name, .name = statement->info.name,
      .kind = statement->kind, .jars = FERRY_ITEMS(*jars, const char *),
      .jar_count = FERRY_LENGTH(*jars, char *), .files = FERRY_ITEMS(*files, ferry_file),
      .file_count = FERRY_LENGTH(*files, ferry_file),
      .properties = FERRY_ITEMS(properties, ferry_property),
      .property_count = FERRY_LENGTH(properties, ferry_property));
  ferry_status status =
      properties.failed ? ferry_no_memory(error) : ferry_function_load(&options, out, error);
  ferry_bytes_free(&properties);
  return status;
}

ferry_status ferry_load_function(const ferry_statement *statement, const ferry_resources *resources,
                                 ferry_function **out, ferry_error *error) {
  ferry_bytes jars = {0};
  ferry_bytes files = {0};
  ferry_resources_split(resources, &jars, &files);
  const char *first = jars.length > 0 ? FERRY_ITEMS(jars, char *)[0] : NULL;
  ferry_status status = jars.failed || files.failed ? ferry_no_memory(error) : FERRY_OK;
  // ferry_function_load checks a `sha256` itself.
  ferry_checksums checksums = {statement->md5, statement->native ? statement->sha256 : NULL};
  if (status == FERRY_OK && (checksums.md5 != NULL || checksums.sha256 != NULL)) {
    status = first != NULL ? ferry_check_file(first, first, checksums, error)
                           : ferry_fail(error, FERRY_INVALID,
                                        "there is an 'md5' checksum, but no jar to check");
  }
  if (status == FERRY_OK) {
    status = statement->native ? load_native(statement, first, out, error)
                               : load_java(statement, &jars, &files, out, error);
  }
  ferry_bytes_free(&jars);
  ferry_bytes_free(&files);
  return status;
}

// Each resource has a folder to itself, where it keeps the name of its file.
static ferry_status place(ferry_resources *placed, ferry_resource stored, const char *folder,
                          ferry_error *error) {
  ferry_bytes path = {0};
  ferry_bytes name = {0};
  ferry_bytes_format(&path, "%s/%zu/", folder, ferry_resource_count(placed));
  if (!path.failed) (void)mkdir(path.data, 0700);
  const char *end = stored.kind != FERRY_JAR ? ferry_name_fragment(stored.location)
                                             : strchr(stored.location, '\0');
  ferry_write_safe_name(&path, stored.location, (size_t)(end - stored.location));
  ferry_write_resource_name(&name, stored);
  stored.path = path.data;
  stored.name = name.data;
  ferry_status status = path.failed || name.failed ? ferry_no_memory(error)
                                                   : ferry_resources_append(placed, stored, error);
  ferry_bytes_free(&path);
  ferry_bytes_free(&name);
  return status;
}

static ferry_status extract(ferry_catalog *catalog, const ferry_definition *definition,
                            const char *folder, ferry_resources *placed, ferry_error *error) {
  const ferry_resources *stored = &definition->statement->resources;
  ferry_status status = FERRY_OK;
  for (size_t i = 0; status == FERRY_OK && i < ferry_resource_count(stored); i++) {
    status = place(placed, ferry_resource_at(stored, i), folder, error);
  }
  if (status == FERRY_OK)
    status = ferry_store_extract(catalog->store, definition->id, placed, error);
  if (status == FERRY_NOT_FOUND) {
    ferry_describe(error, status, "%s was dropped or replaced just now; run the query again",
                   definition->info.name);
  }
  return status;
}

ferry_status ferry_catalog_extract(ferry_catalog *catalog, ferry_definition *definition,
                                   const char *folder, ferry_resource_callback callback,
                                   void *context, ferry_error *error) {
  definition = definition->owner;
  if (definition->id == 0 || definition->statement->native) {
    return ferry_fail(error, FERRY_INVALID, "%s is no permanent Java function",
                      definition->info.name);
  }
  ferry_resources placed = {0};
  pthread_mutex_lock(&catalog->lock);
  ferry_status status = definition->statement->resources.length > 0
                            ? extract(catalog, definition, folder, &placed, error)
                            : FERRY_OK;
  pthread_mutex_unlock(&catalog->lock);
  for (size_t i = 0; status == FERRY_OK && i < ferry_resource_count(&placed); i++) {
    ferry_resource each = ferry_resource_at(&placed, i);
    callback(context, &(ferry_file){each.path, each.name, each.kind == FERRY_ARCHIVE},
             each.kind == FERRY_JAR);
  }
  ferry_resources_free(&placed);
  return status;
}

// The loader takes its own copy, so the files are needed only meanwhile.
static ferry_status load_from_store(ferry_catalog *catalog, ferry_definition *definition,
                                    ferry_resources *placed, ferry_error *error) {
  const char *parent = getenv("TMPDIR");
  if (parent == NULL || *parent == '\0') parent = P_tmpdir;
  ferry_scratch folder;
  ferry_scratch_sweep(parent, "ferry-stored-");
  if (!ferry_scratch_open(parent, "ferry-stored-", &folder)) {
    return ferry_fail(error, FERRY_IO, "cannot make a temporary folder in %s: %m", parent);
  }
  ferry_status status = extract(catalog, definition, folder.path, placed, error);
  if (status == FERRY_OK) {
    status = ferry_load_function(definition->statement, placed, &definition->function, error);
  }
  ferry_scratch_close(&folder);
  return status;
}

ferry_status ferry_definition_load(ferry_catalog *catalog, ferry_definition *definition,
                                   ferry_error *error) {
  definition = definition->owner;
  if (definition->function != NULL) return FERRY_OK;
  const ferry_statement *statement = definition->statement;
  ferry_resources found = {0};
  ferry_status status = FERRY_OK;
  if (statement->native) {
    ferry_wish wish = ferry_first_jar_wish(statement);
    status = ferry_resources_add(&found, ferry_resource_at(&statement->resources, 0), FERRY_LIBRARY,
                                 &wish, error);
  }
  if (statement->resources.length > 0 && !statement->native) {
    status = load_from_store(catalog, definition, &found, error);
  } else if (status == FERRY_OK) {
    status = ferry_load_function(statement, &found, &definition->function, error);
  }
  ferry_resources_free(&found);
  return status;
}

ferry_status ferry_catalog_load(ferry_catalog *catalog, ferry_definition *definition,
                                ferry_function **out, ferry_error *error) {
  pthread_mutex_lock(&catalog->lock);
  ferry_status status = ferry_definition_load(catalog, definition, error);
  *out = ferry_function_retain(definition->owner->function);
  pthread_mutex_unlock(&catalog->lock);
  return status;
}

static ferry_status check_constants(const ferry_definition_info *info,
                                    const ferry_bind_options *options, ferry_error *error) {
  size_t count = info->declared ? info->signatures->parameter_count : 0;
  for (size_t i = 0; count > 0 && i < options->argument_count; i++) {
    if (info->constants[i < count ? i : count - 1] &&
        (options->constants == NULL || options->constants[i] == NULL)) {
      return ferry_fail(error, FERRY_MISMATCH,
                        "argument %zu of %s is declared CONSTANT, so it must be a literal", i + 1,
                        info->name);
    }
  }
  return FERRY_OK;
}

// An engine's types have lost aliases such as VARCHAR(5).
static const ferry_type *as_declared(const ferry_definition_info *info, size_t index,
                                     const ferry_type *given) {
  size_t count = info->declared ? info->signatures->parameter_count : 0;
  if (count == 0 || given == NULL) return given;
  const ferry_type *declared = info->signatures->parameters[index < count ? index : count - 1];
  bool has_alias = strcmp(ferry_type_declaration(declared), ferry_type_text(declared)) != 0;
  return has_alias && ferry_type_equal(declared, given) ? declared : given;
}

ferry_status ferry_catalog_bind(ferry_catalog *catalog, ferry_definition *definition,
                                const ferry_bind_options *given, ferry_call **out,
                                ferry_error *error) {
  *out = NULL;
  ferry_bind_options options;
  ferry_read_options(&options, sizeof options, given);
  options.size = sizeof options;
  if (options.cancel == NULL) options.cancel = catalog->options.cancel;
  definition = definition->owner;
  FERRY_TRY(check_constants(&definition->info, &options, error));
  const ferry_type *declared = definition->statement->result;
  if (declared != NULL && definition->info.declared) declared = definition->info.signatures->result;
  if (declared != NULL && (options.result != NULL ? ferry_type_equal(options.result, declared)
                                                  : ferry_type_is_concrete(declared))) {
    options.result = declared;
  }
  const ferry_type **types = ferry_alloc_zeroed(options.argument_count, sizeof(ferry_type *));
  if (types == NULL) return ferry_no_memory(error);
  for (size_t i = 0; i < options.argument_count; i++) {
    types[i] = as_declared(&definition->info, i, options.arguments[i]);
  }
  options.arguments = types;
  ferry_function *function = NULL;
  ferry_status status = ferry_catalog_load(catalog, definition, &function, error);
  if (status == FERRY_OK)
    status = ferry_session_bind(&catalog->session, function, options, out, error);
  ferry_function_release(function);
  ferry_free(types);
  return status;
}
