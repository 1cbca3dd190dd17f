// The SQL types that have a plain C type.
#ifndef FERRY_FFI_C_TYPES_H
#define FERRY_FFI_C_TYPES_H

#include <ffi.h>

#include "ferry.h"

/// Room for any of them, and for the whole register that libffi returns a small integer in.
typedef union ferry_c_value {
  ffi_arg word;
  int64_t integer;
  double real;
  const char *text;
} ferry_c_value;

/// Fills in the libffi type of each parameter, and after them that of the result.
/// Errors: FERRY_UNSUPPORTED.
ferry_status ferry_c_types(const char *name, const ferry_signature *signature, ffi_type **types,
                           ferry_error *error);

static inline bool ferry_c_is_text(const ffi_type *type) { return type == &ffi_type_pointer; }

static inline bool ferry_c_is_signed(const ffi_type *type) {
  return type == &ffi_type_sint8 || type == &ffi_type_sint16 || type == &ffi_type_sint32 ||
         type == &ffi_type_sint64;
}

/// Copies a little-endian integer to another width. Returns false if it does not fit.
bool ferry_c_resize_integer(void *to, size_t to_width, const void *from, size_t from_width,
                            bool is_signed);

#endif
