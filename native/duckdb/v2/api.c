#include "duckdb/v2/api.h"

#include "base/error.h"
#include "duckdb/layer.h"

ferry_status duck_v2_check(DUCKDB_V2_ERROR code, duckdb_v2_error_info_handle *info,
                           ferry_error *error) {
  if (code == DUCKDB_V2_ERROR_NONE) return FERRY_OK;
  duckdb_v2_str text = duck_str("DuckDB gave no reason");
  if (*info != NULL) duckdb_v2_error_info_get_text(*info, &text);
  ferry_status status = code == DUCKDB_V2_ERROR_RUNTIME_INTERRUPT ? FERRY_CANCELLED : FERRY_INVALID;
  ferry_describe(error, status, "%.*s", (int)text.len, text.ptr);
  duckdb_v2_error_info_destroy(info);
  return status;
}

static ferry_status child_type(duckdb_v2_value_handle value, ferry_type **out, ferry_error *error) {
  duckdb_v2_error_info_handle info = NULL;
  duckdb_v2_logical_type_handle type = NULL;
  FERRY_TRY(duck_v2_check(duckdb_v2_value_get_type(value, &type, &info), &info, error));
  ferry_status status = duck_v2_type_to_ferry(type, out, error);
  duckdb_v2_logical_type_destroy(&type);
  return status;
}

static ferry_status read_parameter(duck_type_draft *draft, idx_t index, duckdb_v2_str name,
                                   duckdb_v2_value_handle value, ferry_error *error) {
  ferry_type_parts *parts = &draft->parts;
  if (parts->id == FERRY_TYPE_ENUM) duckdb_v2_value_get_varchar(value, &name, NULL);
  if (index < parts->name_count)
    FERRY_TRY(duck_draft_name(draft, index, name.ptr, name.len, error));
  if (index < parts->child_count) return child_type(value, &draft->children[index], error);
  if (parts->id == FERRY_TYPE_DECIMAL) {
    uint8_t digits = 0;
    duckdb_v2_value_get_utinyint(value, &digits, NULL);
    *(index == 0 ? &parts->precision : &parts->scale) = digits;
  } else if (parts->id == FERRY_TYPE_ARRAY) {
    int64_t length = 0;
    duckdb_v2_value_get_bigint(value, &length, NULL);
    parts->length = (int32_t)length;
  }
  return FERRY_OK;
}

static ferry_status read_parameters(duckdb_v2_logical_type_handle type, duck_type_draft *draft,
                                    ferry_error *error) {
  ferry_type_id id = draft->parts.id;
  idx_t count = 0;
  duckdb_v2_logical_type_get_param_count(type, &count, NULL);
  bool has_members = id == FERRY_TYPE_STRUCT || id == FERRY_TYPE_UNION;
  size_t children = has_members || id == FERRY_TYPE_MAP || id == FERRY_TYPE_LIST ? count : 0;
  FERRY_TRY(duck_draft_reserve(draft, id == FERRY_TYPE_ARRAY ? 1 : children,
                               has_members || id == FERRY_TYPE_ENUM ? count : 0, error));
  for (idx_t i = 0; i < count; i++) {
    duckdb_v2_error_info_handle info = NULL;
    duckdb_v2_value_handle value = NULL;
    duckdb_v2_str name;
    FERRY_TRY(duck_v2_check(duckdb_v2_logical_type_get_param(type, i, &name, &value, &info), &info,
                            error));
    ferry_status status = read_parameter(draft, i, name, value, error);
    duckdb_v2_value_destroy(&value);
    FERRY_TRY(status);
  }
  return FERRY_OK;
}

// As the alias of a STRUCT, it makes a result of the argument's type a tuple again.
static ferry_status spell_tuple(const ferry_type_parts *parts, ferry_bytes *text,
                                ferry_error *error) {
  for (size_t i = 0; i < parts->child_count; i++) {
    ferry_type *member = NULL;
    FERRY_TRY(duck_type_stored(parts->children[i], &member, error));
    ferry_bytes_format(text, "%s%s%s", i == 0 ? "TUPLE(" : "", ferry_type_declaration(member),
                       i + 1 < parts->child_count ? ", " : ")");
    ferry_type_release(member);
  }
  return text->failed ? ferry_no_memory(error) : FERRY_OK;
}

ferry_status duck_v2_type_to_ferry(duckdb_v2_logical_type_handle type, ferry_type **out,
                                   ferry_error *error) {
  *out = NULL;
  DUCKDB_V2_LOGICAL_TYPE_ID id = DUCKDB_V2_LOGICAL_TYPE_ID_INVALID;
  duckdb_v2_logical_type_get_id(type, &id, NULL);
  duck_type_draft draft;
  if (duck_draft_start(&draft, DUCK_SECOND_API, (int)id)) {
    ferry_status status = read_parameters(type, &draft, error);
    ferry_bytes tuple = {0};
    if (status == FERRY_OK && id == DUCKDB_V2_LOGICAL_TYPE_ID_TUPLE)
      status = spell_tuple(&draft.parts, &tuple, error);
    draft.parts.alias = tuple.data;
    status = duck_draft_finish(&draft, status, out, error);
    ferry_bytes_free(&tuple);
    return status;
  }
  duckdb_v2_str name = duck_str("unknown");
  duckdb_v2_logical_type_get_name(type, &name, NULL);
  return ferry_fail(error, FERRY_UNSUPPORTED,
                    "the type %.*s cannot be passed to a function; cast it, to VARCHAR for one",
                    (int)name.len, name.ptr);
}

ferry_status duck_v2_type_from_ferry(duckdb_v2_factory_handle factory, const ferry_type *type,
                                     duckdb_v2_logical_type_handle *out, ferry_error *error) {
  ferry_type *stored = NULL;
  FERRY_TRY(duck_type_stored(type, &stored, error));
  duckdb_v2_error_info_handle info = NULL;
  DUCKDB_V2_ERROR code = duckdb_v2_factory_create_type_from_text(
      factory, DUCK_STR(ferry_type_declaration(stored)), out, &info);
  ferry_type_release(stored);
  return duck_v2_check(code, &info, error);
}

DUCKDB_V2_ERROR duck_v2_take_anything(duckdb_v2_factory_handle factory,
                                      duckdb_v2_function_signature_handle signature,
                                      duckdb_v2_error_info_handle *slot) {
  duckdb_v2_logical_type_handle any = NULL;
  DUCKDB_V2_ERROR code = duckdb_v2_factory_create_type_from_id(
      factory, DUCKDB_V2_LOGICAL_TYPE_ID_ANY, NULL, NULL, 0, &any, slot);
  if (!code) {
    code = duckdb_v2_function_signature_add_parameter(
        signature, DUCK_STR("arguments"), any, NULL,
        DUCKDB_V2_FUNCTION_PARAMETER_KIND_POSITIONAL_VARIADIC, slot);
  }
  if (!code) code = duckdb_v2_function_signature_set_return_type(signature, any, slot);
  duckdb_v2_logical_type_destroy(&any);
  return code;
}

void duck_v2_read_time_zone(duckdb_v2_context_handle context, char *buffer, size_t size) {
  duckdb_v2_config_handle config = NULL;
  duckdb_v2_value_handle value = NULL;
  duckdb_v2_str zone;
  duckdb_v2_context_get_config(context, &config, NULL);
  if (!duckdb_v2_config_get_option_value(config, DUCK_STR("TimeZone"), &value,
                                         &(DUCKDB_V2_SETTING_SCOPE){0}, NULL) &&
      !duckdb_v2_value_get_varchar(value, &zone, NULL)) {
    ferry_copy_clipped(buffer, size, zone.ptr, zone.len);
  }
  duckdb_v2_value_destroy(&value);
}

ferry_output *duck_v2_writer_begin(duck_writer *writer, duckdb_v2_vector_handle vector,
                                   int64_t offset, int64_t rows) {
  idx_t size = 0;
  duckdb_v2_vector_get_size(vector, &size, NULL);
  if ((int64_t)size < offset + rows && duckdb_v2_vector_set_size(vector, offset + rows, NULL)) {
    return NULL;
  }
  return duck_writer_begin(writer, vector, offset, rows);
}

bool duck_layer_has_zoned_nanos(void) { return true; }

bool duck_layer_view(duck_vector vector, bool may_be_constant, duck_view *view) {
  DUCKDB_V2_VECTOR_TYPE form = DUCKDB_V2_VECTOR_TYPE_OTHER;
  duckdb_v2_vector_get_vector_type(vector, &form, NULL);
  bool constant = may_be_constant && form == DUCKDB_V2_VECTOR_TYPE_CONSTANT;
  if (!constant && form != DUCKDB_V2_VECTOR_TYPE_FLAT && duckdb_v2_vector_flatten(vector, NULL)) {
    return false;
  }
  duckdb_v2_vector_view seen;
  if (duckdb_v2_vector_get_view(vector, &seen, NULL)) return false;
  *view = (duck_view){seen.data, seen.validity, constant};
  return true;
}

duck_vector duck_layer_child(duck_vector vector, ferry_type_id id, size_t index) {
  (void)id;
  duckdb_v2_vector_handle child = NULL;
  duckdb_v2_vector_get_child(vector, index, &child, NULL);
  return child;
}

int64_t duck_layer_list_size(duck_vector vector) {
  idx_t size = 0;
  duckdb_v2_vector_get_size(duck_layer_child(vector, FERRY_TYPE_LIST, 0), &size, NULL);
  return (int64_t)size;
}

bool duck_layer_resize_list(duck_vector vector, int64_t size) {
  return !duckdb_v2_vector_set_size(duck_layer_child(vector, FERRY_TYPE_LIST, 0), size, NULL);
}

void *duck_layer_data(duck_vector vector) {
  void *data = NULL;
  duckdb_v2_vector_get_data_mutable(vector, &data, NULL);
  return data;
}

uint64_t *duck_layer_validity(duck_vector vector) {
  uint64_t *validity = NULL;
  duckdb_v2_vector_flat_get_validity_mutable(vector, &validity, NULL);
  return validity;
}

const char *duck_layer_keep(duck_vector vector, int64_t spare_row, const char *bytes, size_t size) {
  (void)spare_row;
  duckdb_v2_arena_handle arena = NULL;
  uint8_t *block = NULL;
  if (duckdb_v2_vector_get_arena(vector, &arena, NULL)) return NULL;
  if (duckdb_v2_arena_allocate(arena, size, &block, NULL)) return NULL;
  return memcpy(block, bytes, size);
}
