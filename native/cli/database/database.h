// The embedded DuckDB that reads and writes the tool's files. Types are given as DuckDB writes
// them.
#ifndef FERRY_CLI_DATABASE_DATABASE_H
#define FERRY_CLI_DATABASE_DATABASE_H

#include <stdatomic.h>

#include "base/scratch.h"
#include "cli/arena.h"
#include "duckdb/vectors.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the tags of DuckDB's own handles.
typedef struct _duckdb_v2_connection *db_connection;
typedef struct _duckdb_v2_result *db_result;
typedef struct _duckdb_v2_data_chunk *db_chunk;
typedef struct _duckdb_v2_vector *db_vector;
typedef struct _duckdb_v2_logical_type *db_type;

enum { CHUNK_ROWS = 2048 };

typedef struct database {
  struct _duckdb_v2_environment *environment;
  struct _duckdb_v2_instance *instance;
  db_connection reading;
  db_connection sorting;
  db_connection writing;
  int threads;
  int feeds;               ///< How many were registered.
  ferry_scratch *scratch;  ///< For what is spilled or spooled.
  struct known_tables *tables;
  ferry_bytes types;  ///< Every db_type that was made.
} database;
// NOLINTEND(bugprone-reserved-identifier)

// ------------------------------------------------------------------------------- connection.c

/// `threads` is zero for all cores. Close the database whatever the status.
ferry_status database_open(database *db, int64_t threads, ferry_error *error);
void database_close(database *db);
ferry_status database_set_threads(database *db, int64_t threads, ferry_error *error);

/// A private folder for DuckDB to write in, or NULL with errno set. It removes those that a
/// killed process left.
ferry_scratch *scratch_open(const char *parent, const char *prefix);

/// Stops the queries of its own connections. Takes the database.
void database_interrupt(void *db);

/// One more connection, for a thread that makes chunks or casts.
ferry_status database_connect(database *db, db_connection *out, ferry_error *error);
void database_disconnect(db_connection *connection);

// ------------------------------------------------------------------------------------ query.c

/// Starts one statement, whose chunks are then fetched from `*out`.
ferry_status query_start(db_connection connection, const char *sql, db_result *out,
                         ferry_error *error);

/// Fetches a chunk, or NULL at the end, while showing the query's progress under `label`, if any.
ferry_status query_next(db_connection connection, db_result result, const char *label,
                        int64_t rows_so_far, db_chunk *out, ferry_error *error);
void query_close(db_result *result);

/// Makes a connection keep count of its queries' progress, which is from 0 to 1, or negative.
ferry_status query_track_progress(db_connection connection, ferry_error *error);
double query_fraction(db_connection connection);

typedef ferry_status (*chunk_taker)(void *context, db_chunk chunk, ferry_error *error);

/// Runs a statement to its end, and gives each chunk of its result to `take` unless that is NULL.
ferry_status query_stream(db_connection connection, const char *sql, chunk_taker take,
                          void *context, ferry_error *error);

/// Runs a statement to its end. If `cells` is not NULL it receives the result, row after row, whose
/// columns must all be VARCHAR. A NULL becomes empty.
ferry_status query_run(db_connection connection, const char *sql, text_list *cells,
                       ferry_error *error);

/// The first cell of a query on the reading connection, in the arena, or NULL if it gives no row.
ferry_status query_text(database *db, const char *sql, const char **out, ferry_error *error);

/// Adds the name and then the type of each of a query's columns to `cells`.
ferry_status query_describe(database *db, const char *sql, text_list *cells, ferry_error *error);

// ------------------------------------------------------------------------------------ types.c

/// The types of a chunk's vectors, which last as long as the database. Zero is empty.
typedef struct db_types {
  db_type *items;
  size_t count;
} db_types;

ferry_status types_add(database *db, db_types *list, const char *type, ferry_error *error);
ferry_status type_to_ferry(database *db, const char *type, ferry_type **out, ferry_error *error);

/// The type nearest to one of ferry's, in the arena.
ferry_status type_from_ferry(database *db, const ferry_type *type, const char **out,
                             ferry_error *error);

/// The same for a type that the user wrote after `flag`. `*out` is NULL for ANY.
ferry_status type_declared(database *db, const char *flag, const char *written, const char **out,
                           ferry_error *error);

/// With `to` wherever the type `from` occurs in it. In the arena.
const char *type_replace(const char *type, const char *from, const char *to);

// ---------------------------------------------------------------------------------- vectors.c

ferry_status chunk_create(db_connection connection, db_types types, db_chunk *out,
                          ferry_error *error);
db_vector chunk_vector(db_chunk chunk, size_t index);
int64_t chunk_size(db_chunk chunk);
void chunk_free(db_chunk *chunk);

typedef struct flat_view {
  const void *data;
  const uint64_t *validity;
} flat_view;

/// Flattens a vector and views it.
ferry_status vector_view(db_vector vector, flat_view *view, ferry_error *error);

static inline bool view_has(const flat_view *view, int64_t row) {
  return view->validity == NULL || (view->validity[row / 64] >> (row % 64) & 1);
}

/// A row of VARCHAR or BLOB; see FERRY_LAYOUT_POINTER_VIEWS.
typedef union db_string {
  struct {
    uint32_t length;
    char bytes[12];
  };
  const char *pointers[2];
} db_string;

static inline span view_text(const flat_view *view, int64_t row) {
  const db_string *string = (const db_string *)view->data + row;
  const char *at = string->length <= sizeof string->bytes ? string->bytes : string->pointers[1];
  return (span){at, at + string->length};
}

/// Writes the rows of a new vector. A row that is not written is undefined.
typedef struct vector_writer {
  db_vector vector;
  void *data;  ///< For a LIST, a start and a length a row.
  uint64_t *validity;
} vector_writer;

ferry_status writer_begin(vector_writer *writer, db_vector vector, int64_t rows,
                          ferry_error *error);
/// Copies `text`, which is NULL if it points nowhere.
ferry_status writer_set_text(vector_writer *writer, int64_t row, span text, ferry_error *error);

/// Makes a new vector one row of NULL.
ferry_status vector_set_null_row(db_vector vector, ferry_error *error);

/// The vector of a list's elements, made `count` long.
ferry_status vector_elements(db_vector list, int64_t count, db_vector *out, ferry_error *error);

/// An output for up to `rows` results in `vector`, to complete with duck_writer_finish.
ferry_status vector_output(duck_writer *writer, db_vector vector, int64_t rows, ferry_output **out,
                           ferry_error *error);

/// Sets `*failed_row` to the first row that does not convert, or to -1.
ferry_status vector_cast(db_connection connection, db_vector source, int64_t rows, db_vector target,
                         int64_t *failed_row, ferry_error *error);

/// A batch on its way from the input, through a function, to the output. It is counted.
typedef struct row_batch {
  int64_t count;
  int64_t first_row;           ///< Counting from 1.
  const int64_t *row_numbers;  ///< In place of `first_row`, where rows were sorted.
  int64_t weight;              ///< The output rows that it stands for.
  db_chunk read, made;         ///< These own the vectors, with those of `parent`.
  struct row_batch *parent;
  atomic_int references;
  db_vector vectors[];
} row_batch;

/// With room for `width` vectors. It keeps `parent`, which may be NULL, and has its count.
row_batch *batch_create(row_batch *parent, size_t width);
void batch_release(row_batch *batch);

static inline int64_t batch_row_number(const row_batch *batch, int64_t index) {
  return batch->row_numbers != NULL ? batch->row_numbers[index] : batch->first_row + index;
}

// ------------------------------------------------------------------------------------- feed.c

typedef struct batch_source {
  db_types types;
  int threads;   ///< How many may take batches at once.
  bool ordered;  ///< The query keeps their order, and does not sort them.
  /// The next batch, for the caller to release, or NULL at the end, after a failure, or if none is
  /// ready and it should not `wait`. Called by one thread at a time.
  row_batch *(*next)(void *context, bool wait, bool *failed);
  void *context;
} batch_source;

/// Makes the batches a table for one query on `connection`, with the columns v0, v1 and so on.
/// `*table` is what follows FROM.
ferry_status feed_register(database *db, db_connection connection, batch_source source,
                           const char **table, ferry_error *error);

#endif
