/// ferry runs Java functions over a native engine's columns.
///
/// The steps are: load a function, bind it to argument types, open an instance, run batches.
///
/// These rules hold for every function unless its comment says otherwise.
/// - Ownership: pointer arguments are borrowed until the function returns. An object given through
///   `out` belongs to the caller; after a failure `*out` is NULL. Every `_release` and `_close`
///   accepts NULL. An object keeps alive what it was made from, so any order of release is right.
/// - Threads: any thread may call. Types, functions, calls and cancel flags may be shared. Any
///   other object is used by one thread at a time, and may move.
/// - Errors: a status other than FERRY_OK is also described in `error`, which may be NULL. Any
///   fallible function may give FERRY_INVALID or FERRY_NO_MEMORY. One that runs Java may also give
///   FERRY_JVM, FERRY_THROWN, FERRY_TIMEOUT, FERRY_CANCELLED, FERRY_POISONED or FERRY_CRASHED.
/// - An option struct begins with its size: zero it and set `size`, or use FERRY_OPTIONS. A NULL
///   pointer to optional options means the defaults. A size of zero, or a setting that this release
///   does not know, is logged as a warning.
/// - Text is UTF-8 and ends in NUL. The library never prints, exits or aborts.
#ifndef FERRY_H
#define FERRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FERRY_VERSION "0.1.0"
#define FERRY_API __attribute__((visibility("default")))
#define FERRY_MUST_CHECK __attribute__((warn_unused_result))
#define FERRY_CALL FERRY_API FERRY_MUST_CHECK ferry_status

/// An option struct with its size filled in, in C: `&FERRY_OPTIONS(ferry_bind_options, .x = 1)`.
#define FERRY_OPTIONS(type, ...) ((type){.size = sizeof(type), __VA_ARGS__})

#define FERRY_MAX_DEPTH 64                    ///< Levels of nesting in a type.
#define FERRY_MAX_ARGUMENTS 4096              ///< Arguments of one call.
#define FERRY_MAX_VALUE_BYTES (1L << 30)      ///< Bytes in one string, or elements in one list.
#define FERRY_MAX_JAR_BYTES (900L << 20)      ///< Bytes in one jar.
#define FERRY_MAX_GROUPS ((1L << 31) - 1024)  ///< Group numbers are below this.

// ------------------------------------------------------------------------------------- Errors

typedef enum ferry_status {
  FERRY_OK = 0,
  FERRY_INVALID = 1,     ///< The caller broke this header's contract.
  FERRY_NO_MEMORY = 2,   ///< The allocator refused, or the Java heap is full.
  FERRY_NOT_FOUND = 3,   ///< A jar, class, method or function is missing.
  FERRY_MISMATCH = 4,    ///< Types or layouts do not fit, or the function refused the call.
  FERRY_THROWN = 5,      ///< The function threw.
  FERRY_BAD_VALUE = 6,   ///< A value does not fit the type that it must become.
  FERRY_CANCELLED = 7,   ///< The cancel flag was set, or its callback said so.
  FERRY_TIMEOUT = 8,     ///< An invocation ran past the `timeout` property, or a deadline.
  FERRY_POISONED = 9,    ///< The instance was stopped by force earlier. Close it and open another.
  FERRY_LIMIT = 10,      ///< A stated or configured limit was passed.
  FERRY_JVM = 11,        ///< No JVM can be had in this process or on this thread.
  FERRY_BAD_STATE = 12,  ///< A partial state is foreign, truncated or corrupt.
  FERRY_IO = 13,         ///< A file cannot be read or written.
  FERRY_SYNTAX = 14,     ///< Text does not parse.
  FERRY_EXISTS = 15,     ///< The name is taken.
  FERRY_UNSUPPORTED = 16,  ///< The type, convention or format is one that ferry refuses.
  FERRY_CRASHED = 17       ///< The function's worker process ended. Later instances get a new one.
} ferry_status;

/// Held by the caller, so that reporting a failure needs no memory. Written only on failure.
typedef struct ferry_error {
  ferry_status status;
  int64_t row;         ///< `first_row` of the batch plus the failing row's index, or -1.
  char message[2048];  ///< Names the function and the row where there are any.
  char trace[6144];    ///< The Java stack trace, or empty.
} ferry_error;

/// The status as a word, such as "mismatch". The text is static.
FERRY_API const char *ferry_status_name(ferry_status status);

/// The version of the library that is loaded. The text is static.
FERRY_API const char *ferry_version(void);

/// Finds the name among `names` that `wanted` most likely misspells, for "did you mean" hints.
/// Returns one of `names`, or NULL if none is near.
FERRY_API const char *ferry_nearest_name(const char *wanted, const char *const *names,
                                         size_t count);

// ------------------------------------------------------------------------------------ Process

/// `resize` behaves as realloc does: a NULL `block` allocates. Both may be called on any thread.
typedef struct ferry_allocator {
  size_t size;
  void *(*resize)(void *context, void *block, size_t bytes);
  void (*release)(void *context, void *block);
  void *context;
} ferry_allocator;

/// Routes all of ferry's C allocations through a copy of `allocator`; NULL restores malloc.
/// Threads: no other ferry call may be under way.
/// Errors: FERRY_INVALID while a block from the present allocator is live.
FERRY_CALL ferry_set_allocator(const ferry_allocator *allocator, ferry_error *error);

typedef enum ferry_log_level {
  FERRY_LOG_ERROR = 0,
  FERRY_LOG_WARNING = 1,
  FERRY_LOG_INFO = 2,
  FERRY_LOG_OUTPUT = 3  ///< A line that Java code wrote to System.out or System.err.
} ferry_log_level;

typedef void (*ferry_log_callback)(void *context, ferry_log_level level, const char *message);

/// Sends log lines to `callback`, or nowhere if it is NULL, which is the default. The callback runs
/// on any thread, one call at a time, and must not call ferry.
FERRY_API void ferry_set_log(ferry_log_callback callback, void *context);

/// Hands a line to the log callback, so that a host's own notices reach the same place.
FERRY_API void ferry_log(ferry_log_level level, const char *message);

/// `function` is the name of the function that the line is from or about. It is NULL for the JVM's
/// own lines, and for those of a thread that a function started.
typedef void (*ferry_named_log_callback)(void *context, ferry_log_level level, const char *function,
                                         const char *message);

/// As ferry_set_log, for a second callback. Each of the two gets every line.
FERRY_API void ferry_set_named_log(ferry_named_log_callback callback, void *context);

/// As ferry_log, for a line about `function`, which may be NULL.
FERRY_API void ferry_log_named(ferry_log_level level, const char *function, const char *message);

typedef struct ferry_jvm_options {
  size_t size;
  const char *java_home;       ///< Default: JAVA_HOME, or else the `java` on PATH.
  const char *share_folder;    ///< ferry's own jars. Default: ../share/ferry from the library.
  const char *const *options;  ///< Passed to the JVM before those in FERRY_JVM_OPTIONS.
  size_t option_count;
} ferry_jvm_options;

/// Starts a JVM, or joins the one that the process has. Optional: the first Java function to be
/// loaded does the same with the defaults. Does nothing once ferry has a JVM. The options hold for
/// workers too, and under a containment floor they are only kept for those. Errors: FERRY_JVM if
/// there is no JDK 17 or later, if the JVM refused its options (final for the
///   process), or in the child of a `fork`.
FERRY_CALL ferry_jvm_start(const ferry_jvm_options *options, ferry_error *error);

/// Where a function runs. Its `containment` property chooses, and docs/containment.md explains.
typedef enum ferry_containment {
  FERRY_CONTAINMENT_THREAD = 0,   ///< In this process.
  FERRY_CONTAINMENT_PROCESS = 1,  ///< In a worker process.
  FERRY_CONTAINMENT_SANDBOX = 2   ///< In a worker that the kernel confines.
} ferry_containment;

typedef struct ferry_containment_options {
  size_t size;
  ferry_containment floor;  ///< No function gets less. FERRY_CONTAINMENT may raise it.
  /// The socket of a `ferry worker`, or "off". Default: FERRY_WORKER, or else this user's usual
  /// socket if one listens there.
  const char *worker_socket;
  /// Under a sandbox floor: the paths, with commas or colons between them, within which a
  /// function's `allow_read` must stay. FERRY_ALLOW_READ adds to them.
  const char *allow_read;
  bool
      allow_network;  ///< Under that floor a function may set it, as with FERRY_ALLOW_NETWORK=true.
} ferry_containment_options;

/// Replaces the process's options for the functions that are loaded from now on. Under a floor no
/// JVM starts in this process, and no function's code is loaded in it.
FERRY_CALL ferry_set_containment(const ferry_containment_options *options, ferry_error *error);

typedef struct ferry_jvm_stats {
  size_t size;
  bool started;  ///< If false, all else is zero.
  bool joined;   ///< The JVM was there before ferry.
  int32_t java_version;
  int64_t heap_used_bytes;
  int64_t heap_max_bytes;
  int64_t collections;
  int64_t collection_nanos;
  int64_t loaded_classes;
  int64_t threads;
  int64_t handles;                 ///< Java objects that ferry holds for C.
  int64_t global_references;       ///< JNI global references that ferry holds.
  int64_t thread_allocated_bytes;  ///< Heap bytes that the calling thread has allocated so far.
} ferry_jvm_stats;

/// Fills `stats`, whose `size` is set, after a full collection if `collect`. Starts no JVM.
FERRY_CALL ferry_jvm_read_stats(ferry_jvm_stats *stats, bool collect, ferry_error *error);

/// A flag that stops every instance opened with it, within a second.
typedef struct ferry_cancel ferry_cancel;

FERRY_CALL ferry_cancel_create(ferry_cancel **out, ferry_error *error);
/// Raises or lowers the flag. Safe in a signal handler.
FERRY_API void ferry_cancel_set(ferry_cancel *cancel, bool cancelled);
/// Whether ferry_cancel_check would fail.
FERRY_API bool ferry_cancel_is_set(const ferry_cancel *cancel);
FERRY_API void ferry_cancel_release(ferry_cancel *cancel);

/// Says whether to stop. It is called only during a call that uses its flag: on the calling thread
/// between steps, and every 10 ms on a thread of ferry's own while that one is in Java. So it may
/// only read what any thread may, such as the variable that a signal handler sets. It must return
/// at once, must not jump out, and must not call ferry.
typedef bool (*ferry_cancel_callback)(void *context);

/// Makes a flag that also counts as raised while `callback` returns true. The callback and a
/// deadline stop even a function in an endless loop within 200 ms.
FERRY_CALL ferry_cancel_create_polling(ferry_cancel_callback callback, void *context,
                                       ferry_cancel **out, ferry_error *error);

#define FERRY_NO_DEADLINE INT64_MAX

/// Once `nanos` from now have passed, calls that use the flag fail with FERRY_TIMEOUT. It replaces
/// the last deadline, so set one before each call or each statement. Safe in a signal handler.
FERRY_API void ferry_cancel_set_deadline(ferry_cancel *cancel, int64_t nanos);

/// Whether work under `cancel`, which may be NULL, should stop now.
/// Errors: FERRY_CANCELLED for the flag or its callback; FERRY_TIMEOUT for the deadline.
FERRY_CALL ferry_cancel_check(const ferry_cancel *cancel, ferry_error *error);

// -------------------------------------------------------------------------------------- Types

typedef enum ferry_type_id {
  FERRY_TYPE_NULL = 0,  ///< The type of a bare NULL.
  FERRY_TYPE_BOOLEAN = 1,
  FERRY_TYPE_TINYINT = 2,
  FERRY_TYPE_SMALLINT = 3,
  FERRY_TYPE_INTEGER = 4,
  FERRY_TYPE_BIGINT = 5,
  FERRY_TYPE_HUGEINT = 6,
  FERRY_TYPE_UTINYINT = 7,
  FERRY_TYPE_USMALLINT = 8,
  FERRY_TYPE_UINTEGER = 9,
  FERRY_TYPE_UBIGINT = 10,
  FERRY_TYPE_UHUGEINT = 11,
  FERRY_TYPE_FLOAT = 12,
  FERRY_TYPE_DOUBLE = 13,
  FERRY_TYPE_DECIMAL = 14,
  FERRY_TYPE_VARCHAR = 15,
  FERRY_TYPE_BLOB = 16,
  FERRY_TYPE_FIXED_BINARY = 17,
  FERRY_TYPE_DATE = 18,
  FERRY_TYPE_TIME = 19,
  FERRY_TYPE_TIMESTAMP = 20,
  FERRY_TYPE_TIMESTAMPTZ = 21,
  FERRY_TYPE_DURATION = 22,
  FERRY_TYPE_INTERVAL = 23,
  FERRY_TYPE_UUID = 24,
  FERRY_TYPE_ENUM = 25,
  FERRY_TYPE_LIST = 26,
  FERRY_TYPE_ARRAY = 27,
  FERRY_TYPE_MAP = 28,
  FERRY_TYPE_STRUCT = 29,
  FERRY_TYPE_UNION = 30,
  FERRY_TYPE_ANY = 31  ///< In signatures only: the class leaves this type to the call.
} ferry_type_id;

/// A SQL type: immutable and counted.
typedef struct ferry_type ferry_type;

/// The parts of a type. Those that its id does not use are zero.
typedef struct ferry_type_parts {
  size_t size;
  ferry_type_id id;
  int32_t precision;  ///< DECIMAL: 1 to 76 digits.
  /// DECIMAL: digits after the point. TIME, TIMESTAMP, TIMESTAMPTZ, DURATION: digits of a second,
  /// which are 0, 3, 6 or 9, so that a value counts seconds, milli-, micro- or nanoseconds.
  int32_t scale;
  int32_t length;    ///< FIXED_BINARY: bytes. ARRAY: elements.
  const char *zone;  ///< TIMESTAMPTZ: a label that Arrow carries, or NULL. Values are in UTC.
  /// LIST and ARRAY: the element. MAP: key and value. STRUCT and UNION: the members.
  const ferry_type *const *children;
  size_t child_count;
  const char *const *names;  ///< STRUCT and UNION: one for each member. ENUM: the labels.
  size_t name_count;
  /// NULL, or the declared name of a type whose values are held as those of `id`: `VARCHAR(5)`,
  /// `CHAR(5)`, `IPV4`. Columns ignore it. A function sees it.
  const char *alias;
} ferry_type_parts;

/// Makes a type from a copy of `parts`.
/// Errors: FERRY_LIMIT past FERRY_MAX_DEPTH; FERRY_INVALID if the parts do not fit the id.
FERRY_CALL ferry_type_create(const ferry_type_parts *parts, ferry_type **out, ferry_error *error);

/// Parses a type as DuckDB, Hive or Doris write it: `INTEGER[]`, `array<int>`, `STRING`.
/// With a NULL `end` all of `text` must be the type. Otherwise the type may be followed by more,
/// and `*end` is where it stops or, after FERRY_SYNTAX, where the fault is.
/// Errors: FERRY_SYNTAX, FERRY_LIMIT.
FERRY_CALL ferry_type_parse(const char *text, const char **end, ferry_type **out,
                            ferry_error *error);

/// As ferry_type_parse, with the names and defaults of one engine: "clickhouse", "doris", "duckdb",
/// "hive", "postgresql", "spark", "starrocks" or "trino". The dialect's name ignores case.
/// Errors: also FERRY_NOT_FOUND for the dialect; FERRY_UNSUPPORTED for a type that none of ferry's
///   holds exactly, such as PostgreSQL's `numeric` without a precision.
FERRY_CALL ferry_type_parse_dialect(const char *dialect, const char *text, const char **end,
                                    ferry_type **out, ferry_error *error);

/// The type's parts, valid as long as the type.
FERRY_API const ferry_type_parts *ferry_type_inspect(const ferry_type *type);

/// The type as text that ferry_type_parse reads back, valid as long as the type. It is DuckDB's
/// spelling wherever DuckDB has the type.
FERRY_API const char *ferry_type_text(const ferry_type *type);

/// As ferry_type_text, with each alias in place of the type that holds it.
FERRY_API const char *ferry_type_declaration(const ferry_type *type);

/// Whether the two are the same type. Zone labels and aliases do not count.
FERRY_API bool ferry_type_equal(const ferry_type *left, const ferry_type *right);

/// Whether ANY occurs nowhere in the type, so that columns can have it.
FERRY_API bool ferry_type_is_concrete(const ferry_type *type);

/// Adds a reference, to be given up with ferry_type_release, and returns `type`.
FERRY_API ferry_type *ferry_type_retain(const ferry_type *type);
FERRY_API void ferry_type_release(ferry_type *type);

// ------------------------------------------------------------------------------------ Columns

/// How a column lies in memory. Row `r` of a column is at position `offset + r` in its buffers.
/// Numbers are in the machine's byte order. Layouts marked (out) can also be written.
typedef enum ferry_layout {
  /// (out) `values` has `width` bytes a row. BOOLEAN is one byte. An integer or a DECIMAL may have
  /// any width of 1, 2, 4, 8, 16 or 32, and an ENUM's index any up to 8. DATE counts days in 4,
  /// TIME takes 4 or 8, and TIMESTAMP, TIMESTAMPTZ and DURATION 8. INTERVAL is int32 months, int32
  /// days and int64 nanoseconds. UUID is 16 bytes, the most significant first.
  FERRY_LAYOUT_FIXED = 0,
  /// (out) BOOLEAN with one bit a row in `values`, the least significant first.
  FERRY_LAYOUT_BITS = 1,
  /// (out) `values` has one more signed offset of `width` 4 or 8 than there are rows. They index
  /// `data` for VARCHAR and BLOB, and the one child for a LIST or MAP. A MAP's child is a
  /// FERRY_LAYOUT_STRUCT of key and value.
  FERRY_LAYOUT_OFFSETS = 2,
  /// (out) Arrow's 16-byte string views in `values`. `data` is an array of `data_size` buffer
  /// addresses, and `extra` their int64 sizes. In an output, `data` is buffer 0 itself.
  FERRY_LAYOUT_ARROW_VIEWS = 3,
  /// (out) DuckDB's 16-byte strings in `values`: a uint32 length, then either up to 12 bytes, or a
  /// 4-byte prefix and a pointer. In an output they point into `data`, and ferry moves them along
  /// when the output's own `grow` moves that.
  FERRY_LAYOUT_POINTER_VIEWS = 4,
  /// Arrow's list views: starts in `values` and lengths in `data`, of `width` 4 or 8.
  FERRY_LAYOUT_RANGES = 5,
  /// (out) DuckDB's lists and maps: a 64-bit start and a 64-bit length a row in `values`.
  FERRY_LAYOUT_PAIRS = 6,
  /// (out) ARRAY: `width` consecutive rows of the one child for each position.
  FERRY_LAYOUT_ARRAY = 7,
  /// (out) STRUCT: a child for each member, whose row is the position.
  FERRY_LAYOUT_STRUCT = 8,
  /// (out) UNION: a one-byte tag a row in `values`, and children as for a STRUCT. If `extra` is
  /// not NULL, it has 128 bytes that turn a tag into a member's index.
  FERRY_LAYOUT_SPARSE_UNION = 9,
  /// As FERRY_LAYOUT_SPARSE_UNION, but `data` has an int32 a row: the row of that member's child.
  FERRY_LAYOUT_DENSE_UNION = 10,
  /// Every row is row 0 of the one child, which has the column's type.
  FERRY_LAYOUT_CONSTANT = 11,
  /// `values` has an index of `width` 1, 2, 4 or 8 a row into the one child.
  FERRY_LAYOUT_DICTIONARY = 12,
  /// Arrow's run-end encoding: `values` has `data_size` run ends of `width` 2, 4 or 8, and the one
  /// child a row for each run.
  FERRY_LAYOUT_RUN_END = 13,
  /// (out) Every row is NULL, and there are no buffers. Fits any type.
  FERRY_LAYOUT_ALL_NULL = 14,
  /// (out) DATE as int64 milliseconds in `values`.
  FERRY_LAYOUT_DATE_MILLIS = 15,
  /// (out) INTERVAL as int32 months.
  FERRY_LAYOUT_INTERVAL_MONTHS = 16,
  /// (out) INTERVAL as int32 days and int32 milliseconds.
  FERRY_LAYOUT_INTERVAL_DAY_MILLIS = 17,
  /// (out) DuckDB's INTERVAL: int32 months, int32 days and int64 microseconds.
  FERRY_LAYOUT_INTERVAL_MICROS = 18,
  /// (out) DuckDB's UUID: a 128-bit integer with its top bit flipped.
  FERRY_LAYOUT_UUID_INT128 = 19
} ferry_layout;

/// What `validity` holds. A NULL `validity` means that no row is NULL.
typedef enum ferry_nulls {
  FERRY_NULLS_BITMAP = 0,  ///< A bit a row, set where the row is not NULL (Arrow, DuckDB).
  FERRY_NULLS_BYTES = 1,   ///< A byte a row, not zero where the row is NULL (Doris, ClickHouse).
  FERRY_NULLS_MEMBER = 2   ///< Arrow's unions: no validity; a row is NULL where its member is.
} ferry_nulls;

/// A read-only view of an engine's column. It owns nothing. Zero it before filling it in.
typedef struct ferry_column {
  ferry_layout layout;
  ferry_nulls nulls;
  int32_t width;  ///< Zero for a layout whose comment does not mention it.
  int32_t child_count;
  int64_t length;
  int64_t offset;
  const void *validity;
  const void *values;
  const void *data;
  int64_t data_size;  ///< For FERRY_LAYOUT_OFFSETS, the bytes at `data`; only validation reads it.
  const void *extra;
  const struct ferry_column *children;
  int64_t reserved[2];
} ferry_column;

/// Rows to run a function on: one column for each argument, constants too.
typedef struct ferry_batch {
  int64_t length;
  const ferry_column *columns;
  size_t column_count;
  int64_t first_row;  ///< The number that errors give to this batch's first row.
} ferry_batch;

typedef struct ferry_output ferry_output;

/// Makes `output->capacity` at least `rows` and `output->data_capacity` at least `bytes`, keeping
/// all contents, and updates the pointers of `output` and of any descendant that moved. The sizes
/// asked for already grow geometrically. Returns false if it cannot. Must not call ferry.
typedef bool (*ferry_grow_callback)(ferry_output *output, int64_t rows, int64_t bytes);

/// A column that ferry appends to, in buffers that the engine owns. Zero it before filling it in.
/// ferry writes `length` and `data_size` in the whole tree; set them to zero to use it again.
/// After a failure they count the rows that were complete.
struct ferry_output {
  ferry_layout layout;
  ferry_nulls nulls;
  int32_t width;
  int32_t child_count;
  int64_t length;
  int64_t capacity;  ///< Rows that `validity` and `values` have room for.
  void *validity;    ///< Need not be initialised. If NULL, a NULL result is FERRY_BAD_VALUE.
  void *values;      ///< FERRY_LAYOUT_OFFSETS: `capacity + 1` offsets; ferry writes the first too.
  void *data;
  int64_t data_size;
  int64_t data_capacity;
  ferry_output *children;
  ferry_grow_callback grow;  ///< If NULL, output that does not fit is FERRY_LIMIT.
  void *context;             ///< For `grow`.
  int64_t reserved[2];
};

/// Checks an untrusted column of `type` at every level: offsets, indices, tags, run ends and UTF-8.
/// Running a batch checks only layouts and lengths, and trusts the contents of buffers. Neither can
/// know whether a buffer is as long as the column says.
/// Errors: FERRY_MISMATCH if the layout does not fit the type, FERRY_BAD_VALUE for the contents.
FERRY_CALL ferry_column_validate(const ferry_column *column, const ferry_type *type,
                                 ferry_error *error);

// -------------------------------------------------------------------------------------- Arrow

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif

/// The SQL type of an Arrow field. An encoded field has the type of its values.
/// Errors: FERRY_UNSUPPORTED naming the format, FERRY_LIMIT.
FERRY_CALL ferry_type_from_arrow(const struct ArrowSchema *schema, ferry_type **out,
                                 ferry_error *error);

/// Views an Arrow array as a column, copying no data.
/// Ownership: `array` stays the caller's and must outlive `*out`, which ferry_column_release frees.
/// Errors: FERRY_UNSUPPORTED, FERRY_LIMIT; FERRY_INVALID if `array` does not match `schema`.
FERRY_CALL ferry_column_from_arrow(const struct ArrowSchema *schema, const struct ArrowArray *array,
                                   ferry_column **out, ferry_error *error);

/// Frees a column that ferry_column_from_arrow made.
FERRY_API void ferry_column_release(ferry_column *column);

/// An output whose buffers ferry allocates and grows, in Arrow's layouts.
typedef struct ferry_builder ferry_builder;

typedef struct ferry_builder_options {
  size_t size;
  bool large_offsets;     ///< 64-bit offsets. Without them, output past 2 GiB is FERRY_LIMIT.
  int64_t initial_bytes;  ///< The first size of each character buffer. Zero leaves it to ferry.
} ferry_builder_options;

FERRY_CALL ferry_builder_create(const ferry_type *type, const ferry_builder_options *options,
                                ferry_builder **out, ferry_error *error);

/// The output to pass to a function, valid as long as the builder.
FERRY_API ferry_output *ferry_builder_output(ferry_builder *builder);

/// The rows so far, as a column that is valid until the builder next changes.
FERRY_API const ferry_column *ferry_builder_column(ferry_builder *builder);

/// Forgets the rows and keeps the buffers.
FERRY_API void ferry_builder_clear(ferry_builder *builder);

/// Moves the rows into `array` with no copy, leaving the builder empty; the sizes reached seed its
/// next buffers. HUGEINT and UHUGEINT become decimal256(39, 0), and an ENUM a dictionary.
/// Ownership: the caller releases `schema` and `array`, on any thread. Either may be NULL; without
///   `array` the rows stay. After a failure neither needs releasing, and the rows stay.
FERRY_CALL ferry_builder_export(ferry_builder *builder, struct ArrowSchema *schema,
                                struct ArrowArray *array, ferry_error *error);

FERRY_API void ferry_builder_close(ferry_builder *builder);

// ------------------------------------------------------------------------------------- Values

typedef struct ferry_value ferry_value;

typedef struct ferry_span {
  const char *data;  ///< An argument need not end in NUL. A result is followed by one.
  int64_t length;
} ferry_span;

typedef struct ferry_interval {
  int32_t months;
  int32_t days;
  int64_t nanos;
} ferry_interval;

typedef struct ferry_items {
  const ferry_value *values;
  int64_t count;
} ferry_items;

typedef struct ferry_member {
  const ferry_value *value;
  int64_t index;
} ferry_member;

/// One value, for engines that work a row at a time. It owns nothing, and its SQL type tells which
/// member counts. An integer outside its type's range is FERRY_BAD_VALUE. Text is trusted to be
/// UTF-8, as in a column.
struct ferry_value {
  union {
    bool boolean;
    /// The integers up to BIGINT and UINTEGER; an ENUM's index; a DATE's days from 1970; and TIME,
    /// TIMESTAMP, TIMESTAMPTZ and DURATION in the unit of their type.
    int64_t integer;
    uint64_t ubigint;
    /// HUGEINT, UHUGEINT and the digits of every DECIMAL, as 256 bits of two's complement with the
    /// least significant word first.
    uint64_t wide[4];
    float float32;
    double float64;
    ferry_span bytes;  ///< VARCHAR, BLOB and FIXED_BINARY.
    ferry_interval interval;
    uint8_t uuid[16];  ///< The most significant byte first.
    /// The elements of a LIST or ARRAY, or the members of a STRUCT. For a MAP, `count` is that of
    /// its entries, and `values` has twice as many: each key and then its value.
    ferry_items items;
    ferry_member member;  ///< UNION.
  };
  bool is_null;
};

/// Appends a copy of `value`, or after a failure nothing. It makes the constants for a bind, and
/// lets a row engine gather a batch.
/// Errors: FERRY_BAD_VALUE, FERRY_LIMIT.
FERRY_CALL ferry_builder_append(ferry_builder *builder, const ferry_value *value,
                                ferry_error *error);

/// Reads one of the builder's rows.
/// Ownership: what `*out` points to is valid until the builder is next read or changed.
FERRY_CALL ferry_builder_read(ferry_builder *builder, int64_t row, ferry_value *out,
                              ferry_error *error);

// ---------------------------------------------------------------------------------- Functions

typedef enum ferry_kind {
  FERRY_KIND_AUTO = 0,  ///< When loading: the class tells.
  FERRY_KIND_SCALAR = 1,
  FERRY_KIND_AGGREGATE = 2,
  FERRY_KIND_TABLE = 3
} ferry_kind;

typedef enum ferry_volatility {
  FERRY_VOLATILE = 0,       ///< Called once for each row; never folded or cached.
  FERRY_DETERMINISTIC = 1,  ///< The same arguments give the same result.
  FERRY_STATEFUL = 2        ///< Needs one instance for each call site, and its rows in order.
} ferry_volatility;

/// Keys ignore case. docs/properties.md lists ferry's own; a key with a dot goes to the function.
typedef struct ferry_property {
  const char *key;
  const char *value;
} ferry_property;

/// The keys of ferry's own properties, and their count. They are static.
FERRY_API const char *const *ferry_property_names(size_t *count);

/// The types that a function takes and gives. Any of them may hold FERRY_TYPE_ANY.
typedef struct ferry_signature {
  const ferry_type *const *parameters;
  size_t parameter_count;
  bool variadic;             ///< The last parameter stands for any number of arguments, or none.
  const ferry_type *result;  ///< For a table function, a STRUCT of its columns.
} ferry_signature;

/// A loaded class: counted, and safe to share between threads.
typedef struct ferry_function ferry_function;

/// Another way to run a class, for tools that check or time it. Never use one for a query.
typedef enum ferry_trial {
  FERRY_TRIAL_NONE = 0,
  /// Times ferry's own share: past the first rows the function is not called, and results are
  /// wrong.
  FERRY_TRIAL_STAND_IN = 1,
  FERRY_TRIAL_FRESH_OBJECTS = 2,  ///< Arguments that a convention would reuse are new in each row.
  FERRY_TRIAL_RESET_STATES = 3,   ///< A freed state is reset and used again.
  FERRY_TRIAL_LATER_CLOCK = 4     ///< The class's clock is set forward.
} ferry_trial;

/// A file that a function reads by its name, as after Hive's ADD FILE or ADD ARCHIVE.
typedef struct ferry_file {
  const char *path;
  const char *name;  ///< Default: the last part of `path`.
  bool archive;      ///< The function sees a folder of that name, with the archive's contents.
} ferry_file;

typedef struct ferry_function_options {
  size_t size;
  /// `com.example.Mask`, or `com.example.Math#gcd` for a method other than `evaluate`. The shipped
  /// aggregates need no jar and also go by their SQL names, such as `ferry_sum`.
  const char *class_name;
  const char *const *jars;  ///< Jars, URIs, or folders of jars or classes. They are copied.
  size_t jar_count;
  const char *name;  ///< For messages. Default: the class's own.
  ferry_kind kind;
  const ferry_property *properties;
  size_t property_count;
  const ferry_file *files;  ///< They belong to the function, in every session.
  size_t file_count;
  ferry_trial trial;
  bool audit;  ///< Also read the class's code for what the jars lack, and give that as warnings.
} ferry_function_options;

/// Loads a class, starting the JVM if need be. Runs none of the class's code.
/// Errors: FERRY_NOT_FOUND for a jar, class or method, with near names; FERRY_MISMATCH if the class
///   is no function, or not of `kind`; FERRY_UNSUPPORTED if it was built for a newer Java;
///   FERRY_INVALID for a property; FERRY_IO; FERRY_LIMIT; for a URI, those of ferry_fetch.
FERRY_CALL ferry_function_load(const ferry_function_options *options, ferry_function **out,
                               ferry_error *error);

/// What a function is. Later releases may add fields at the end.
typedef struct ferry_function_info {
  const char *name;
  const char *class_name;
  const char *convention;   ///< Such as "ferry", "doris" or "hive GenericUDF".
  const char *description;  ///< Empty if the class has none.
  const char *details;      ///< A longer description, or empty.
  ferry_kind kind;
  ferry_volatility volatility;
  bool order_sensitive;  ///< An aggregate whose result may depend on the order of its rows.
  bool approximate;      ///< An aggregate whose result may depend on how rows are partitioned.
  const ferry_signature *signatures;  ///< Empty if only binding can tell what the class takes.
  size_t signature_count;
  const char *const *warnings;  ///< What its user should know before any query, a line each.
  size_t warning_count;
  /// Under `audit`: as from ferry_function_vector_obstacle. Otherwise NULL.
  const char *vector_obstacle;
  ferry_containment containment;
} ferry_function_info;

/// Valid as long as the function.
FERRY_API const ferry_function_info *ferry_function_inspect(const ferry_function *function);

/// Totals over all of a function's instances since it was loaded.
typedef struct ferry_counters {
  size_t size;
  int64_t rows;
  int64_t entries;      ///< Crossings into Java to process rows or states.
  int64_t java_nanos;   ///< Time spent in those.
  int64_t error_nulls;  ///< Rows that failed and were passed over under `on_error='null'`.
  int64_t growths;      ///< Times that an output buffer overflowed.
  int64_t live_states;
  int64_t transposed_rows;  ///< Those of `rows` that ran in the `rows` layout.
  int64_t vectorized_rows;  ///< Those that ran as vector code.
  int64_t cached_rows;      ///< Those whose result came from the cache.
} ferry_counters;

/// Fills `counters`, whose `size` is set.
FERRY_API void ferry_function_read_counters(const ferry_function *function,
                                            ferry_counters *counters);

/// As ferry_jvm_read_stats, for the JVM that the function runs in, which may be a worker's.
FERRY_CALL ferry_function_read_jvm_stats(ferry_function *function, ferry_jvm_stats *stats,
                                         bool collect, ferry_error *error);

/// Says what keeps the function from running as vector code, such as "a loop in Sum.evaluate, line
/// 7". The text is empty if nothing does, and valid as long as the function. Runs none of its code.
FERRY_CALL ferry_function_vector_obstacle(ferry_function *function, const char **out,
                                          ferry_error *error);

/// Copies out the first error that `on_error='null'` passed over. Returns false if there was none.
FERRY_API bool ferry_function_first_error(const ferry_function *function, ferry_error *error);

/// Adds a reference, to be given up with ferry_function_release, and returns `function`.
FERRY_API ferry_function *ferry_function_retain(ferry_function *function);

/// Its classes can unload once its last call and instance are gone too.
FERRY_API void ferry_function_release(ferry_function *function);

/// A function bound to argument types: counted, and safe to share between threads.
typedef struct ferry_call ferry_call;

/// What a function may know of the session and the query that call it.
typedef struct ferry_session {
  size_t size;
  const ferry_property
      *settings;  ///< As from `SET some.key=value`. A function's own properties win.
  size_t setting_count;
  const ferry_file *files;
  size_t file_count;
  const char *time_zone;  ///< Such as `Asia/Tokyo` or `+09:00`. Default: UTC.
  const char *user;       ///< Default: the process's.
  int64_t
      query_micros;  ///< When the query began, from 1970 in UTC. Default: when the call is bound.
} ferry_session;

typedef struct ferry_bind_options {
  size_t size;
  const ferry_type *const *arguments;
  size_t argument_count;
  /// NULL, or an entry for each argument: NULL, or a column whose row 0 is the argument's value in
  /// every row. The value is copied.
  const ferry_column *const *constants;
  /// The declared result type, or NULL to take the function's own. For a table function it is a
  /// STRUCT of the columns, or the type of the only column.
  const ferry_type *result;
  ferry_cancel *cancel;          ///< Optional. It stops a set-up that is under way.
  const ferry_session *session;  ///< Optional. It is copied.
  bool distinct;     ///< An aggregate is called with DISTINCT, which the engine itself applies.
  bool all_columns;  ///< It is called as `f(*)`.
  bool windowed;     ///< It is called with OVER.
} ferry_bind_options;

/// Picks the method, runs the function's set-up and fixes the result type.
/// Errors: FERRY_MISMATCH listing the candidates, or with the function's own refusal; FERRY_LIMIT.
FERRY_CALL ferry_call_bind(ferry_function *function, const ferry_bind_options *options,
                           ferry_call **out, ferry_error *error);

/// The bound argument types and result type, valid as long as the call.
FERRY_API const ferry_signature *ferry_call_signature(const ferry_call *call);

/// The function, valid as long as the call.
FERRY_API ferry_function *ferry_call_function(const ferry_call *call);

/// Whether ferry_aggregation_retract works: the call is of an aggregate whose class can take a row
/// out, and `on_error` passes over no row.
FERRY_API bool ferry_call_can_retract(const ferry_call *call);

/// Adds a reference, to be given up with ferry_call_release, and returns `call`.
FERRY_API ferry_call *ferry_call_retain(ferry_call *call);
FERRY_API void ferry_call_release(ferry_call *call);

/// For opening an instance of any of the three families.
typedef struct ferry_open_options {
  size_t size;
  ferry_cancel *cancel;  ///< Optional. The instance keeps a reference.
  int64_t stride;        ///< Rows for each entry into Java. Zero leaves it to ferry.
} ferry_open_options;

// ------------------------------------------------------------------------------------ Scalars

typedef struct ferry_scalar ferry_scalar;

/// Constructs an object of the function's class. Open one for each thread.
/// Errors: FERRY_MISMATCH if the function is not a scalar.
FERRY_CALL ferry_scalar_open(ferry_call *call, const ferry_open_options *options,
                             ferry_scalar **out, ferry_error *error);

/// Appends one result for each row of `batch` to `output`. No row is evaluated twice.
/// Errors: FERRY_MISMATCH if a column does not fit its bound type or is too short; FERRY_BAD_VALUE;
///   FERRY_LIMIT. The instance stays usable unless later calls give FERRY_POISONED.
FERRY_CALL ferry_scalar_run(ferry_scalar *scalar, const ferry_batch *batch, ferry_output *output,
                            ferry_error *error);

typedef struct ferry_run_options {
  size_t size;
  /// NULL, or the rising rows of the batch to evaluate, as for a branch of CASE. Results are then
  /// not appended: that of row `r` is written to row `r` of the output. Other rows that the output
  /// has stay as they are, and it is lengthened to the batch's length with NULLs.
  const uint32_t *selection;
  int64_t selection_count;
  /// NULL, or a byte for each row of the batch, as for TRY. A row that throws or whose value does
  /// not fit then gives NULL and gets 1 here, and the run goes on. All others get 0.
  uint8_t *failed;
  ferry_output *messages;  ///< Optional, with `failed`: a VARCHAR is appended for each such row.
} ferry_run_options;

/// As ferry_scalar_run, with options.
/// Errors: also FERRY_MISMATCH for a selected row that an output of FERRY_LAYOUT_OFFSETS has
/// already.
///   A timeout, a full heap and whatever else is no fault of one row still fail the run.
FERRY_CALL ferry_scalar_run_with(ferry_scalar *scalar, const ferry_batch *batch,
                                 const ferry_run_options *options, ferry_output *output,
                                 ferry_error *error);

/// As ferry_scalar_run, from a struct array with a child for each argument to a new Arrow array.
/// Ownership: the caller releases `result` and, if it is not NULL, `result_schema`.
/// Errors: also FERRY_MISMATCH if the children's types are not the bound ones.
FERRY_CALL ferry_scalar_run_arrow(ferry_scalar *scalar, const struct ArrowSchema *schema,
                                  const struct ArrowArray *arguments,
                                  struct ArrowSchema *result_schema, struct ArrowArray *result,
                                  ferry_error *error);

/// Calls the function on one row: `arguments` has a value for each, constants too. Errors number
/// the instance's one-row calls from zero.
/// Ownership: what `*result` points to is valid until the instance's next call has returned, so it
///   may be an argument of that call.
/// Errors: as ferry_scalar_run.
FERRY_CALL ferry_scalar_run_row(ferry_scalar *scalar, const ferry_value *arguments,
                                ferry_value *result, ferry_error *error);

/// Runs the function's `close`, if it has one, and frees the instance whatever the status.
FERRY_API ferry_status ferry_scalar_close(ferry_scalar *scalar, ferry_error *error);

// --------------------------------------------------------------------------------- Aggregates

/// A table of states, addressed by group number. Numbers should be dense: memory follows the
/// greatest. A group that has seen no row has the empty state.
typedef struct ferry_aggregation ferry_aggregation;

/// Errors: FERRY_MISMATCH if the function is not an aggregate.
FERRY_CALL ferry_aggregation_open(ferry_call *call, const ferry_open_options *options,
                                  ferry_aggregation **out, ferry_error *error);

/// Opens another handle on the same states, for another thread. Handles may work at the same time
/// as long as no group that one changes is in use by another. A timeout or a forced cancel
/// poisons only the handle that ran, which can still be shared, and the groups that it was given,
/// until another handle discards them.
/// Threads: `aggregation` may be in use meanwhile.
FERRY_CALL ferry_aggregation_share(ferry_aggregation *aggregation, ferry_aggregation **out,
                                   ferry_error *error);

/// Adds row `i` of `batch` to group `groups[i]`, or to group 0 if `groups` is NULL.
/// Errors: as ferry_scalar_run; FERRY_LIMIT past the `max_state_memory` property.
FERRY_CALL ferry_aggregation_update(ferry_aggregation *aggregation, const ferry_batch *batch,
                                    const uint32_t *groups, ferry_error *error);

/// Takes row `i` of `batch` back out of group `groups[i]`, or of group 0 if `groups` is NULL. It
/// must be the oldest row that the group still has, as when a window's frame slides.
/// Errors: as ferry_aggregation_update; FERRY_UNSUPPORTED unless ferry_call_can_retract.
FERRY_CALL ferry_aggregation_retract(ferry_aggregation *aggregation, const ferry_batch *batch,
                                     const uint32_t *groups, ferry_error *error);

/// As ferry_aggregation_update, ferry_aggregation_retract and ferry_aggregation_finish, for one row
/// and one group, with values as for ferry_scalar_run_row.
FERRY_CALL ferry_aggregation_update_row(ferry_aggregation *aggregation, uint32_t group,
                                        const ferry_value *arguments, ferry_error *error);
FERRY_CALL ferry_aggregation_retract_row(ferry_aggregation *aggregation, uint32_t group,
                                         const ferry_value *arguments, ferry_error *error);
FERRY_CALL ferry_aggregation_finish_row(ferry_aggregation *aggregation, uint32_t group,
                                        ferry_value *result, ferry_error *error);

/// Merges group `source_groups[i]` of `source` into group `groups[i]`, leaving the source intact.
/// `source` is of the same call, and may be `aggregation` itself. Here and below, NULL in place of
/// group numbers stands for 0, 1, 2 and so on.
FERRY_CALL ferry_aggregation_merge(ferry_aggregation *aggregation, const uint32_t *groups,
                                   ferry_aggregation *source, const uint32_t *source_groups,
                                   int64_t count, ferry_error *error);

/// Appends the partial states of `count` groups to `output`, a BLOB column.
FERRY_CALL ferry_aggregation_serialize(ferry_aggregation *aggregation, const uint32_t *groups,
                                       int64_t count, ferry_output *output, ferry_error *error);

/// Merges row `i` of `states`, a BLOB column, into group `groups[i]`. A NULL row adds nothing.
/// Errors: FERRY_BAD_STATE naming the row and what differs.
FERRY_CALL ferry_aggregation_merge_serialized(ferry_aggregation *aggregation,
                                              const ferry_column *states, const uint32_t *groups,
                                              ferry_error *error);

/// Appends the results of `count` groups to `output`. The states stay.
FERRY_CALL ferry_aggregation_finish(ferry_aggregation *aggregation, const uint32_t *groups,
                                    int64_t count, ferry_output *output, ferry_error *error);

/// Frees the states of `count` groups, whose numbers can then be used afresh.
FERRY_CALL ferry_aggregation_discard(ferry_aggregation *aggregation, const uint32_t *groups,
                                     int64_t count, ferry_error *error);

/// Estimates, from a sample, the Java heap bytes that the states hold.
/// Threads: no other handle on the same states may be in use.
FERRY_CALL ferry_aggregation_size(ferry_aggregation *aggregation, int64_t *bytes,
                                  ferry_error *error);

/// Appends to `output` the aggregate of each of `count` frames of `partition`. Frame `i` is the
/// rows from `starts[i]` up to, not including, `ends[i]`. Frames whose bounds never move backwards
/// cost linear time in all, and any others O(log n) merges each. No group is touched.
FERRY_CALL ferry_aggregation_window(ferry_aggregation *aggregation, const ferry_batch *partition,
                                    const int64_t *starts, const int64_t *ends, int64_t count,
                                    ferry_output *output, ferry_error *error);

/// Frees the handle whatever the status, and with the last handle every state.
FERRY_API ferry_status ferry_aggregation_close(ferry_aggregation *aggregation, ferry_error *error);

// ---------------------------------------------------------------------------- Table functions

typedef struct ferry_table ferry_table;

/// With `outer`, an input row that gives no rows gives one whose columns are all NULL.
/// Errors: FERRY_MISMATCH if the function is not a table function.
FERRY_CALL ferry_table_open(ferry_call *call, const ferry_open_options *options, bool outer,
                            ferry_table **out, ferry_error *error);

/// Starts on a batch, abandoning what is left of the last. A NULL `batch` is the end of input,
/// where a function may give rows that belong to no input row; no batch may follow it.
/// Ownership: the batch's columns are borrowed until ferry_table_next gives no rows or fails.
FERRY_CALL ferry_table_feed(ferry_table *table, const ferry_batch *batch, ferry_error *error);

/// Appends up to `max_rows` rows to `output`, a STRUCT column, and sets `*count`, which is zero
/// once the batch is spent. `input_rows[i]` is the index in the batch of the row that gave the
/// i-th of them, or -1 at the end of input. `input_rows` has room for `max_rows`.
/// Errors: as ferry_scalar_run; FERRY_LIMIT if one input row pushes more than the
///   `max_pushed_memory` property allows. A failure abandons the batch.
FERRY_CALL ferry_table_next(ferry_table *table, int64_t max_rows, ferry_output *output,
                            int64_t *input_rows, int64_t *count, ferry_error *error);

/// As ferry_table_feed, for one row, which is copied. The end of input is ferry_table_feed's.
FERRY_CALL ferry_table_feed_row(ferry_table *table, const ferry_value *arguments,
                                ferry_error *error);

/// Points `*columns` at a value for each column of the next row, or at NULL once the input is
/// spent. It runs ahead by some rows, so do not mix it with ferry_table_next on one input.
/// Ownership: the values are valid until the instance's next call.
/// Errors: as ferry_table_next, after the rows that came before the failure.
FERRY_CALL ferry_table_next_row(ferry_table *table, const ferry_value **columns,
                                ferry_error *error);

/// Closes any open stream, runs the function's `close` and frees the instance whatever the status.
FERRY_API ferry_status ferry_table_close(ferry_table *table, ferry_error *error);

// ------------------------------------------------------------------------- Native C functions

/// A C function that takes whole columns. `arguments[i]` is an array of `rows` values of the C type
/// of parameter `i`, and `results` has room for as many. `nulls` has a byte a row, which is 1 where
/// an argument is NULL; such rows hold any number, or a null pointer. The function sets the byte of
/// a result that is NULL. It returns NULL, or a message that fails the call.
typedef const char *(*ferry_column_function)(int64_t rows, const void *const *arguments,
                                             void *results, uint8_t *nulls);

/// BOOLEAN, the integers up to 64 bits, FLOAT and DOUBLE are their C types, VARCHAR is a
/// `const char *`, DATE an int32_t of days, and TIME and the timestamps an int64_t of their unit.
typedef struct ferry_native_options {
  size_t size;
  const char *library;  ///< For `dlopen`. NULL means what the process has loaded already.
  const char *symbol;
  const char *name;                  ///< For messages. Default: the symbol.
  const ferry_signature *signature;  ///< Nothing can check it against the C function.
  bool takes_columns;                ///< The symbol is a ferry_column_function.
  ferry_volatility volatility;
  const ferry_property *properties;  ///< Those of containment, and `timeout` in a worker.
  size_t property_count;
} ferry_native_options;

/// Makes a scalar function of a C symbol, starting no JVM. Only a worker contains C code, and many
/// threads may call it at once. A row with a NULL argument gives NULL.
/// Errors: FERRY_NOT_FOUND for the library or symbol; FERRY_UNSUPPORTED for a type.
FERRY_CALL ferry_function_load_native(const ferry_native_options *options, ferry_function **out,
                                      ferry_error *error);

/// A bound scalar as a plain C function, with the C types of ferry_native_options.
typedef struct ferry_pointer ferry_pointer;

typedef struct ferry_pointer_options {
  size_t size;
  /// Each argument comes as a pointer to its value, as from `qsort`. A null pointer is NULL.
  bool by_reference;
  ferry_cancel *cancel;  ///< Optional.
} ferry_pointer_options;

/// Errors: FERRY_UNSUPPORTED for a type; FERRY_MISMATCH if the function is not a scalar.
FERRY_CALL ferry_pointer_open(ferry_call *call, const ferry_pointer_options *options,
                              ferry_pointer **out, ferry_error *error);

typedef void (*ferry_address)(void);

/// The C function, to be cast to its true type; valid until the pointer is closed. A call that
/// fails, or whose number is NULL, returns zero and is noted for ferry_pointer_check. A VARCHAR
/// result is valid until the next call, and a null pointer if it is NULL.
/// Threads: any may call it, and they take turns. Open a pointer for each to run side by side.
FERRY_API ferry_address ferry_pointer_address(const ferry_pointer *pointer);

/// Gives the first failure since the last check, and forgets it. Its row counts calls from zero.
FERRY_CALL ferry_pointer_check(ferry_pointer *pointer, ferry_error *error);

/// Frees the pointer whatever the status, which tells of any failure that was not checked.
FERRY_API ferry_status ferry_pointer_close(ferry_pointer *pointer, ferry_error *error);

// --------------------------------------------------------------------------------- Statements

#define FERRY_MAX_STATEMENT_BYTES (1L << 20)  ///< Bytes in one of ferry's statements.

/// One of the statements in docs/sql.md, parsed. Immutable, and safe to share between threads.
typedef struct ferry_statement ferry_statement;

typedef enum ferry_verb {
  FERRY_CREATE_FUNCTION = 0,
  FERRY_DROP_FUNCTION = 1,
  FERRY_RELOAD_FUNCTIONS = 2,
  FERRY_ADD_JAR = 3,
  FERRY_DELETE_JAR = 4,
  FERRY_LIST_JARS = 5,
  FERRY_SHOW_FUNCTIONS = 6,
  FERRY_SHOW_CREATE_FUNCTION = 7,
  FERRY_DESCRIBE_FUNCTION = 8,
  FERRY_SHOW_FUNCTION_COUNTERS = 9,
  FERRY_SHOW_JVM = 10,
  FERRY_ADD_FILE = 11,  ///< This and the next two also stand for the same with ARCHIVE.
  FERRY_DELETE_FILE = 12,
  FERRY_LIST_FILES = 13,
  FERRY_SET = 14,  ///< This and the next two are only for keys with a dot.
  FERRY_RESET = 15,
  FERRY_SHOW_SETTING = 16  ///< SET without a value.
} ferry_verb;

/// Whether `text` begins with a statement that is meant for ferry, however faulty. A macro such as
/// `CREATE FUNCTION f(a) AS a + 1` is not. If it does, and `end` is not NULL, `*end` is just past
/// its semicolon, or NULL if it has none yet.
FERRY_API bool ferry_statement_recognize(const char *text, const char **end);

/// With a NULL `end` all of `text` must be one statement. Otherwise more may follow, and `*end` is
/// where the next begins, or at the final NUL.
/// Errors: FERRY_SYNTAX with line, column and excerpt; FERRY_LIMIT; FERRY_INVALID for a property;
///   FERRY_UNSUPPORTED for another engine's convention that ferry does not have.
FERRY_CALL ferry_statement_parse(const char *text, const char **end, ferry_statement **out,
                                 ferry_error *error);

/// Later releases may add fields at the end.
typedef struct ferry_statement_info {
  ferry_verb verb;
  const char *name;  ///< The function, as a catalog spells it, or NULL.
  /// A STRUCT of the result's columns, which are VARCHAR, BIGINT or BOOLEAN. NULL if it has none.
  const ferry_type *columns;

  bool temporary;
  bool or_replace;
  bool if_clause;          ///< IF EXISTS or IF NOT EXISTS.
  ferry_kind kind;         ///< FERRY_KIND_AUTO unless the statement tells.
  const char *class_name;  ///< Of a CREATE. If `native`, the C symbol.
  bool native;             ///< A C function, whose library is the one entry of `jars`.
  bool takes_columns;      ///< As in ferry_native_options.
  bool has_outer_twin;     ///< Doris's TABLES, which also defines `name_outer`.
  /// The jars and files that a CREATE, ADD or DELETE names, as typed: paths or URIs. A file's
  /// `name` is NULL. None has been opened.
  const char *const *jars;
  size_t jar_count;
  const ferry_file *files;
  size_t file_count;
  const char *md5;  ///< The checksum that the first jar must have, or NULL.
  /// The declared parameters, or NULL. Its result is the next field, or else ANY.
  const ferry_signature *signature;
  const ferry_type *result;  ///< What RETURNS gave, or NULL.
  const bool *constants;     ///< With `signature`: whether each parameter is marked CONSTANT.
  /// Of a CREATE, as ferry_function_load takes them: with what Doris's or StarRocks's `type`
  /// implies, and without those that other fields stand for. Of a SET or RESET, the one setting.
  const ferry_property *properties;
  size_t property_count;
} ferry_statement_info;

/// Valid as long as the statement.
FERRY_API const ferry_statement_info *ferry_statement_inspect(const ferry_statement *statement);
FERRY_API void ferry_statement_release(ferry_statement *statement);

// ------------------------------------------------------------------------------------ Catalog

/// A connection to a file of permanent functions, with its own temporary functions, settings and
/// added jars and files.
/// Safe to share between threads, and other connections and processes may use the file meanwhile.
typedef struct ferry_catalog ferry_catalog;

/// What one CREATE FUNCTION made: immutable, counted, and safe to share between threads.
typedef struct ferry_definition ferry_definition;

/// Known without loading any code. Later releases may add fields at the end.
typedef struct ferry_definition_info {
  const char *name;  ///< In lower case: `f`, or `db.f` outside the databases `default` and `main`.
  const char *class_name;
  ferry_kind kind;
  ferry_volatility volatility;
  bool temporary;
  bool shipped;   ///< One of the aggregates that every catalog has.
  bool outer;     ///< The `_outer` twin of a Doris table function: open it with `outer`.
  bool declared;  ///< The statement gave the parameters, which are then the only signature.
  const ferry_signature *signatures;  ///< Empty if only binding can tell what the class takes.
  size_t signature_count;
  const bool *constants;  ///< If `declared`: whether each parameter is marked CONSTANT.
  const char *engine;     ///< "doris" or "starrocks" if the statement named that engine, or NULL.
} ferry_definition_info;

typedef struct ferry_catalog_options {
  size_t size;
  /// Default: FERRY_CATALOG, or else ferry/catalog.db in the user's data folder. ":memory:" lasts
  /// as long as the connection. The file is made when the first permanent function is.
  const char *path;
  /// Optional. Lets the engine refuse a function just before CREATE takes effect. `error` is never
  /// NULL. It must not call the catalog.
  ferry_status (*approve)(void *context, const ferry_definition *definition, ferry_error *error);
  void *context;
  ferry_cancel *cancel;  ///< Optional. It stops a class's set-up, and must outlive the catalog.
} ferry_catalog_options;

/// Starts no JVM and runs no function's code.
/// Errors: FERRY_IO if the file is no catalog; FERRY_UNSUPPORTED, naming both formats, if newer.
FERRY_CALL ferry_catalog_open(const ferry_catalog_options *options, ferry_catalog **out,
                              ferry_error *error);

/// Definitions, functions and calls that came from the catalog stay valid.
FERRY_API void ferry_catalog_close(ferry_catalog *catalog);

/// Takes one row: the text of each column, or NULL. Returns false if it has no memory for it.
/// It must not call the catalog.
typedef bool (*ferry_row_callback)(void *context, const char *const *cells);

/// Runs a statement, which takes effect wholly or not at all. `row` may be NULL. CREATE logs the
/// warnings of its function.
/// Errors: those of ferry_function_load and ferry_call_bind; FERRY_EXISTS; FERRY_NOT_FOUND;
///   FERRY_MISMATCH for a checksum; for a URI, those of ferry_fetch.
FERRY_CALL ferry_catalog_execute(ferry_catalog *catalog, const ferry_statement *statement,
                                 ferry_row_callback row, void *context, ferry_error *error);

/// Gives a number that changes whenever a function does, also through another connection.
FERRY_CALL ferry_catalog_version(ferry_catalog *catalog, int64_t *version, ferry_error *error);

typedef struct ferry_definition_list {
  ferry_definition **items;
  size_t count;
} ferry_definition_list;

/// Lists the overloads that `name` stands for, if any, or with NULL every function by name. A
/// temporary function hides a permanent one. `f` also finds `db.f` if nothing else is so named.
/// Ownership: the caller passes `out` to ferry_definition_list_release.
FERRY_CALL ferry_catalog_list(ferry_catalog *catalog, const char *name, ferry_definition_list *out,
                              ferry_error *error);
FERRY_API void ferry_definition_list_release(ferry_definition_list *list);

/// The arguments at a call site.
typedef struct ferry_call_site {
  size_t size;
  const ferry_type *const *arguments;
  size_t argument_count;
  const bool *constants;  ///< NULL, or whether each is constant. Constants convert more freely.
} ferry_call_site;

/// Picks the overload of `name` that needs the mildest casts.
/// Errors: FERRY_NOT_FOUND with a near name; FERRY_MISMATCH listing the candidates.
FERRY_CALL ferry_catalog_resolve(ferry_catalog *catalog, const char *name,
                                 const ferry_call_site *site, ferry_definition **out,
                                 ferry_error *error);

/// Sets `targets[i]` to the type that the engine should cast argument `i` to, which may be its own
/// and is borrowed. Returns false if no signature fits. The casts must fail on overflow.
FERRY_API bool ferry_definition_plan_casts(const ferry_definition *definition,
                                           const ferry_call_site *site, const ferry_type **targets);

/// Gives the definition's function, loading it if this is its first use.
/// Errors: those of ferry_function_load; FERRY_NOT_FOUND if another connection has dropped it.
FERRY_CALL ferry_catalog_load(ferry_catalog *catalog, ferry_definition *definition,
                              ferry_function **out, ferry_error *error);

typedef void (*ferry_resource_callback)(void *context, const ferry_file *file, bool is_jar);

/// Copies the jars and files that a permanent function was created with into `folder`, which exists
/// and is empty, and gives each to `callback`. For an engine that loads the class by itself.
/// Errors: FERRY_INVALID for a temporary or a C function; FERRY_IO; FERRY_NOT_FOUND if another
///   connection has dropped it.
FERRY_CALL ferry_catalog_extract(ferry_catalog *catalog, ferry_definition *definition,
                                 const char *folder, ferry_resource_callback callback,
                                 void *context, ferry_error *error);

/// As ferry_call_bind, loading the function if this is its first use. Without a `result` in
/// `options` the declared one holds. The function sees the aliases of the declared types, and what
/// SET and ADD FILE have given, before the settings and files of `options->session`.
/// Errors: also those of ferry_function_load; FERRY_MISMATCH if a CONSTANT argument has no value;
///   FERRY_NOT_FOUND if another connection has dropped the function's jars.
FERRY_CALL ferry_catalog_bind(ferry_catalog *catalog, ferry_definition *definition,
                              const ferry_bind_options *options, ferry_call **out,
                              ferry_error *error);

/// Valid as long as the definition.
FERRY_API const ferry_definition_info *ferry_definition_inspect(const ferry_definition *definition);

/// False once its catalog has seen it dropped or replaced.
FERRY_API bool ferry_definition_is_current(const ferry_definition *definition);

/// Adds a reference, to be given up with ferry_definition_release, and returns `definition`.
FERRY_API ferry_definition *ferry_definition_retain(ferry_definition *definition);
FERRY_API void ferry_definition_release(ferry_definition *definition);

// ----------------------------------------------------------------------------------- Fetching

/// Called about ten times a second on the thread that waits for a download. `total_bytes` is -1
/// while it is unknown, and is `done_bytes` in the last call, however the download ended. Returning
/// false cancels the download. It must not call ferry.
typedef bool (*ferry_progress_callback)(void *context, const char *location, int64_t done_bytes,
                                        int64_t total_bytes);

typedef struct ferry_fetch_options {
  size_t size;
  /// "on", "off", or the prefixes that are allowed, with commas between them:
  /// "https://repo.example/jars/, maven:com.example, part:". Default: FERRY_FETCH.
  const char *allow;
  bool on_by_default;        ///< What holds if neither `allow` nor FERRY_FETCH is set.
  const char *cache_folder;  ///< Default: FERRY_CACHE, or else `ferry` in the user's cache folder.
  int64_t timeout_seconds;   ///< For a source's silence. Default: FERRY_FETCH_TIMEOUT, or 30.
  int64_t max_bytes;         ///< In a file. Default: FERRY_FETCH_MAX_BYTES, or FERRY_MAX_JAR_BYTES.
  ferry_progress_callback progress;
  void *context;  ///< For `progress`.
} ferry_fetch_options;

/// Says whether this process downloads the jars and files that are named by URI, which docs/jars.md
/// lists. It replaces all earlier settings. Until then only FERRY_FETCH turns fetching on. A
/// download runs in a JVM of its own, and starts none in this process.
FERRY_CALL ferry_fetch_configure(const ferry_fetch_options *options, ferry_error *error);

typedef void (*ferry_path_callback)(void *context, const char *path);

/// Brings what a URI stands for into the cache, and gives each file's path to `callback`, which may
/// be NULL. For the name of a part, the one path is a folder of jars. Loading does this by itself.
/// Errors: FERRY_UNSUPPORTED if it is not allowed; FERRY_NOT_FOUND; FERRY_IO; FERRY_TIMEOUT;
///   FERRY_LIMIT; FERRY_MISMATCH for a checksum; FERRY_CANCELLED; FERRY_JVM.
FERRY_CALL ferry_fetch(const char *location, ferry_path_callback callback, void *context,
                       ferry_error *error);

/// Whether `text` is a URI, and no plain path. If it is, any user, password and signed query are
/// taken out of it, so that it may be shown or stored.
FERRY_API bool ferry_uri_remove_credentials(char *text);

typedef void (*ferry_part_callback)(void *context, const char *name, const char *title,
                                    bool cached);

/// Lists the parts: the pinned jars of other engines, which ferry fetches at their first use.
FERRY_CALL ferry_fetch_list_parts(ferry_part_callback callback, void *context, ferry_error *error);

// ----------------------------------------------------------------------------------- Listings

/// The classes in some jars that are functions, or that look meant to be, in order of name.
typedef struct ferry_listing ferry_listing;

/// One of `info` and `fault` is NULL. Later releases may add fields at the end.
typedef struct ferry_listed {
  const char *class_name;  ///< As ferry_function_load takes it.
  const ferry_function_info *info;
  const char *fault;  ///< Why the class is no function.
} ferry_listed;

/// Looks at every class in the jars of `options`, whose `class_name` and `name` are ignored. Starts
/// the JVM if need be, and runs none of the jars' code.
/// Errors: FERRY_NOT_FOUND for a jar; FERRY_INVALID for a property; FERRY_IO; FERRY_LIMIT.
FERRY_CALL ferry_listing_open(const ferry_function_options *options, ferry_listing **out,
                              ferry_error *error);

FERRY_API size_t ferry_listing_count(const ferry_listing *listing);

/// Valid as long as the listing. NULL past the last.
FERRY_API const ferry_listed *ferry_listing_entry(const ferry_listing *listing, size_t index);

FERRY_API void ferry_listing_close(ferry_listing *listing);

#ifdef __cplusplus
}
#endif

#endif
