// The one allocator that all of the library's C code uses.
#ifndef FERRY_BUFFERS_MEMORY_H
#define FERRY_BUFFERS_MEMORY_H

#include "ferry.h"

/// Each returns NULL when the allocator refuses or the size overflows.
void *ferry_alloc(size_t bytes);
void *ferry_alloc_zeroed(size_t count, size_t size);
/// On failure `block` is untouched.
void *ferry_resize(void *block, size_t bytes);
char *ferry_copy_text(const char *text, size_t length);
char *ferry_copy_string(const char *text);
void ferry_free(const void *block);

/// Copies the part of an option struct that both the caller and this release know, zeroing the
/// rest. `given` may be NULL.
void ferry_read_options(void *options, size_t size, const void *given);

/// The reverse: fills the caller's struct as far as its `size` reaches.
void ferry_write_options(void *given, const void *options, size_t size);

#define FERRY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
