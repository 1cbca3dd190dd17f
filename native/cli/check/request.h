// The options that `check` and `bench` share: which function, and how it is called.
#ifndef FERRY_CLI_CHECK_REQUEST_H
#define FERRY_CLI_CHECK_REQUEST_H

#include "cli/data/settings.h"

typedef struct request {
  text_list jars, types, arguments, property_texts;
  const char *class_name;
  const char *returns;
  const char *format;
  bool table;
  data_settings sample;

  // Filled by request_prepare.
  bool json;
  ferry_property *properties;  ///< With room for one more.
  size_t property_count;
} request;

// clang-format off
#define REQUEST_OPTIONS(r) \
  {"jar", "J", "A jar, or a folder of jars or classes. Repeats", .repeated = &(r).jars}, \
  {"types", "TYPE,...", "Each argument's type. TYPE=LITERAL makes it a constant", \
   .list = &(r).types}, \
  {"returns", "TYPE", "The type of the result", .text = &(r).returns}, \
  {"table", NULL, "Take a collection that the function returns for rows", .flag = &(r).table}, \
  {"property", "KEY=VALUE", "Such as timeout=10s. Repeats", .repeated = &(r).property_texts}, \
  {"format", "text|json", "Default: text", .text = &(r).format}, \
  {"sample", "FILE", "Take rows from the start of a CSV, JSON Lines or Parquet file", \
   .text = &(r).sample.input}, \
  {"args", "ARG,...", "The sample's columns, and SQL literals. Default: every column", \
   .list = &(r).arguments}
// clang-format on

/// Checks the options and starts the JVM. `timeout` holds unless the user gave one, and may be
/// NULL. Returns an exit status.
int request_prepare(request *wanted, const char *timeout);
void request_free(request *wanted);

/// `variant` may be NULL. It is one more property, which makes ferry drive the class in another
/// way.
ferry_status request_load(const request *wanted, const char *class_name,
                          const ferry_property *variant, ferry_function **out, ferry_error *error);

#endif
