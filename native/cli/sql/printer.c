#include "cli/sql/printer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "cli/database/monitor.h"
#include "cli/sql/json.h"

enum { SHELL_ROWS = 200, SHELL_COLUMN_WIDTH = 40, NO_LIMIT = 1 << 30 };

// DuckDB turns each chunk into text: a column for each of the result's, or for JSON one in all.
typedef struct printing {
  sql_printer *printer;
  idx_t count;
  text_list names;
  db_type *types;  // Borrowed from the schema.
  db_chunk texts;
  db_chunk rows;  // For JSON: a STRUCT of the columns.
  flat_view *views;
  ferry_bytes room;
} printing;

static bool flush(sql_printer *printer) {
  if (printer->write_error == 0 && (ferror(results()) || fflush(results()) != 0))
    printer->write_error = errno;
  return printer->write_error == 0;
}

static void print_box(const duckdb_v2_str *text, void *printer, duckdb_v2_error_info_handle *info) {
  (void)info;
  monitor_yield_terminal();
  fwrite(text->ptr, 1, text->len, results());
  flush(printer);
}

static ferry_status print_table(sql_printer *printer, db_result *result, ferry_error *error) {
  struct winsize window;
  bool fits = printer->fits_terminal && ioctl(fileno(results()), TIOCGWINSZ, &window) == 0 &&
              window.ws_col > 0;
  return DB(result_render_box, result, fits ? SHELL_ROWS : NO_LIMIT,
            fits ? window.ws_col : NO_LIMIT, fits ? SHELL_COLUMN_WIDTH : NO_LIMIT, DUCK_STR("NULL"),
            0, 0, print_box, printer);
}

// An empty cell is NULL, so the empty string is quoted.
static void print_csv_cell(span text, FILE *out) {
  bool plain = span_length(text) > 0;
  for (int i = 0; i < span_length(text); i++) {
    char c = text.at[i];
    plain &= c != ',' && c != '"' && c != '\n' && c != '\r';
  }
  if (plain) {
    fwrite_unlocked(text.at, 1, span_length(text), out);
    return;
  }
  putc_unlocked('"', out);
  for (int i = 0; i < span_length(text); i++) {
    if (text.at[i] == '"') putc_unlocked('"', out);
    putc_unlocked(text.at[i], out);
  }
  putc_unlocked('"', out);
}

static ferry_status cast_to_text(printing *p, db_vector source, size_t index, ferry_error *error) {
  db_vector text = chunk_vector(p->texts, index);
  FERRY_TRY(
      DB(vector_cast, p->printer->factory, source, text, DUCKDB_V2_CAST_MODE_NORMAL, NULL, NULL));
  return vector_view(text, &p->views[index], error);
}

static ferry_status print_json(printing *p, db_chunk chunk, ferry_error *error) {
  int64_t count = chunk_size(chunk);
  db_vector rows = chunk_vector(p->rows, 0);
  FERRY_TRY(DB(data_chunk_clear, p->rows));
  FERRY_TRY(DB(vector_set_size, rows, count));
  for (size_t i = 0; i < p->count; i++) {
    db_vector member = NULL;
    FERRY_TRY(DB(vector_get_child, rows, i, &member));
    FERRY_TRY(DB(vector_flatten, chunk_vector(chunk, i)));
    FERRY_TRY(DB(vector_reference, member, chunk_vector(chunk, i)));
  }
  FERRY_TRY(cast_to_text(p, rows, 0, error));
  for (int64_t row = 0; row < count; row++) {
    span row_text = sql_valid_json(view_text(&p->views[0], row), &p->room);
    fwrite_unlocked(row_text.at, 1, (size_t)span_length(row_text), results());
    putc_unlocked('\n', results());
  }
  return FERRY_OK;
}

// As a table only a plan comes here, and its drawing is its last column.
static ferry_status print_cells(printing *p, db_chunk chunk, ferry_error *error) {
  for (size_t i = 0; i < p->count; i++)
    FERRY_TRY(cast_to_text(p, chunk_vector(chunk, i), i, error));
  FILE *out = results();
  for (int64_t row = 0, count = chunk_size(chunk); row < count; row++) {
    for (size_t i = 0; p->printer->format == SQL_CSV && i < p->count; i++) {
      if (i > 0) putc_unlocked(',', out);
      if (view_has(&p->views[i], row)) print_csv_cell(view_text(&p->views[i], row), out);
    }
    if (p->printer->format == SQL_TABLE && view_has(&p->views[p->count - 1], row)) {
      span drawing = view_text(&p->views[p->count - 1], row);
      fwrite_unlocked(drawing.at, 1, span_length(drawing), out);
    }
    putc_unlocked('\n', out);
  }
  return FERRY_OK;
}

static bool has_name(const text_list *names, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++) {
    if (strcasecmp(names->items[i], name) == 0) return true;
  }
  return false;
}

// An object would lose one of two members of the same name.
static void make_names_distinct(text_list *names) {
  for (size_t i = 0; i < names->count; i++) {
    if (*names->items[i] != '\0' && !has_name(names, i, names->items[i])) continue;
    char *name = NULL;
    for (int number = 1; name == NULL || has_name(names, names->count, name); number++) {
      free(name);
      name = text_format("%s_%d", names->items[i], number);
    }
    free(names->items[i]);
    names->items[i] = name;
  }
}

static ferry_status make_row_chunk(printing *p, ferry_error *error) {
  db_factory factory = p->printer->factory;
  duckdb_v2_str *names = allocate(p->count, sizeof *names);
  duckdb_v2_value_handle *members = allocate(p->count, sizeof(duckdb_v2_value_handle));
  ferry_status status = FERRY_OK;
  make_names_distinct(&p->names);
  for (size_t i = 0; status == FERRY_OK && i < p->count; i++) {
    names[i] = duck_str(p->names.items[i]);
    status = DB(value_create_type, factory, p->types[i], &members[i]);
  }
  db_type row = NULL;
  if (status == FERRY_OK) {
    status = DB(factory_create_type_from_id, factory, DUCKDB_V2_LOGICAL_TYPE_ID_STRUCT, names,
                members, p->count, &row);
  }
  if (status == FERRY_OK) status = DB(data_chunk_create, factory, &row, 1, &p->rows);
  duckdb_v2_logical_type_destroy(&row);
  for (size_t i = 0; i < p->count; i++) duckdb_v2_value_destroy(&members[i]);
  free(members);
  free(names);
  return status;
}

static ferry_status begin(printing *p, duckdb_v2_schema_handle schema, ferry_error *error) {
  bool is_json = p->printer->format == SQL_JSONL;
  FERRY_TRY(DB(schema_get_count, schema, &p->count));
  p->types = allocate(p->count, sizeof(db_type));
  p->views = allocate(p->count, sizeof *p->views);
  for (size_t i = 0; i < p->count; i++) {
    duckdb_v2_str name;
    FERRY_TRY(DB(schema_get_field, schema, i, &name, &p->types[i]));
    text_list_add(&p->names, text_format("%.*s", (int)name.len, name.ptr));
  }
  db_type text = NULL;
  FERRY_TRY(DB(factory_create_type_from_text, p->printer->factory,
               DUCK_STR(is_json ? "JSON" : "VARCHAR"), &text));
  db_type *texts = allocate(p->count, sizeof(db_type));
  for (size_t i = 0; i < p->count; i++) texts[i] = text;
  ferry_status status =
      DB(data_chunk_create, p->printer->factory, texts, is_json ? 1 : p->count, &p->texts);
  free(texts);
  duckdb_v2_logical_type_destroy(&text);
  return status == FERRY_OK && is_json ? make_row_chunk(p, error) : status;
}

static ferry_status print_chunks(printing *p, db_result result, ferry_error *error) {
  for (bool first = true;; first = false) {
    db_chunk chunk = NULL;
    FERRY_TRY(DB(result_fetch_chunk, result, &chunk));
    monitor_yield_terminal();
    // After the first fetch, so that a query that fails at once prints nothing.
    for (size_t i = 0; first && p->printer->format == SQL_CSV && i < p->count; i++) {
      print_csv_cell(span_of(p->names.items[i]), results());
      fputc(i + 1 < p->count ? ',' : '\n', results());
    }
    if (!flush(p->printer) || chunk == NULL) {
      duckdb_v2_data_chunk_destroy(&chunk);
      return FERRY_OK;
    }
    ferry_status status = p->printer->format == SQL_JSONL ? print_json(p, chunk, error)
                                                          : print_cells(p, chunk, error);
    flush(p->printer);
    duckdb_v2_data_chunk_destroy(&chunk);
    FERRY_TRY(status);
  }
}

// A statement that expands into several tells what it gives only once it is under way.
static ferry_status await_shape(db_result result, DUCKDB_V2_RESULT_TYPE *shape, db_chunk *early,
                                ferry_error *error) {
  while (duckdb_v2_result_get_result_type(result, shape, NULL) ==
         DUCKDB_V2_ERROR_INPUT_METADATA_DEFERRED) {
    DUCKDB_V2_RESULT_STEP_STATUS step;
    FERRY_TRY(DB(result_step, result, early, &step));
    if (step != DUCKDB_V2_RESULT_STEP_STATUS_WAITING) break;
  }
  return DB(result_get_result_type, result, shape);
}

// DuckDB answers a CALL that has nothing to say with this one column.
static bool says_nothing(duckdb_v2_schema_handle schema, DUCKDB_V2_STATEMENT_TYPE type) {
  idx_t count = 0;
  duckdb_v2_str name = {0};
  db_type column = NULL;
  duckdb_v2_schema_get_count(schema, &count, NULL);
  duckdb_v2_schema_get_field(schema, 0, &name, &column, NULL);
  return type == DUCKDB_V2_STATEMENT_TYPE_CALL && count == 1 && name.len == strlen("Success") &&
         memcmp(name.ptr, "Success", name.len) == 0;
}

ferry_status sql_print(sql_printer *printer, db_result *result, ferry_error *error) {
  DUCKDB_V2_RESULT_TYPE shape = DUCKDB_V2_RESULT_TYPE_NOTHING;
  DUCKDB_V2_STATEMENT_TYPE type = DUCKDB_V2_STATEMENT_TYPE_INVALID;
  db_chunk early = NULL;
  ferry_status status = await_shape(*result, &shape, &early, error);
  if (early != NULL && shape == DUCKDB_V2_RESULT_TYPE_QUERY_RESULT) {
    status = ferry_fail(error, FERRY_UNSUPPORTED, "DuckDB gave rows before it gave their columns");
  }
  duckdb_v2_data_chunk_destroy(&early);
  duckdb_v2_schema_handle schema = NULL;
  if (status == FERRY_OK) status = DB(result_get_statement_type, *result, &type);
  if (status == FERRY_OK) status = DB(result_get_schema, *result, &schema);
  if (status != FERRY_OK) return status;
  printing p = {.printer = printer};
  if (shape != DUCKDB_V2_RESULT_TYPE_QUERY_RESULT || says_nothing(schema, type)) {
    status = DB(result_drain, *result, &(idx_t){0});
  } else if (printer->format == SQL_TABLE && type != DUCKDB_V2_STATEMENT_TYPE_EXPLAIN) {
    status = print_table(printer, result, error);
  } else if ((status = begin(&p, schema, error)) == FERRY_OK) {
    status = print_chunks(&p, *result, error);
  }
  duckdb_v2_data_chunk_destroy(&p.texts);
  duckdb_v2_data_chunk_destroy(&p.rows);
  duckdb_v2_schema_destroy(&schema);
  text_list_free(&p.names);
  free(p.types);
  free(p.views);
  ferry_bytes_free(&p.room);
  return status;
}
