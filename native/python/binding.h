// The C half of the Python module: a thin layer over ferry.h. ferry/_native.pyi lists its
// functions.
#ifndef FERRY_PYTHON_BINDING_H
#define FERRY_PYTHON_BINDING_H

#include <Python.h>

#include "ferry.h"

/// Raises the exception that stands for `error`, and returns NULL.
PyObject *raise_error(const ferry_error *error);

/// Runs `work`, an expression that gives a ferry_status, without the GIL. Ctrl-C raises `cancel`,
/// which may be NULL. Evaluates to true, or else raises what `error` describes.
#define RUN_UNLOCKED(cancel, error, work) \
  (begin_work(cancel) && (unlock_python(), end_work((work), (error))))
bool begin_work(ferry_cancel *cancel);
void unlock_python(void);
bool end_work(ferry_status status, const ferry_error *error);

/// A list of Arrow arrays, viewed in place. Zero it first; release it whatever happens.
typedef struct arrow_batch {
  ferry_batch batch;
  ferry_column *columns;
  ferry_column **views;
  PyObject *capsules;  ///< Keeps the arrays alive.
} arrow_batch;

/// Item `i` of `constant`, which may be NULL, says whether array `i` is one value for every row.
bool view_batch(PyObject *arrays, PyObject *constant, int64_t length, arrow_batch *out);
void release_batch(arrow_batch *batch);

/// The type of an object that has `__arrow_c_schema__`, or NULL with an exception.
ferry_type *import_type(PyObject *field);

/// Moves the builder's rows into a pair of capsules, as `__arrow_c_array__` gives them.
PyObject *export_rows(ferry_builder *builder);

#define FUNCTION_CAPSULE "ferry.function"
#define CALL_CAPSULE "ferry.call"

extern PyMethodDef function_methods[];
extern PyMethodDef instance_methods[];

#endif
