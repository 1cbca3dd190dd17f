#include "cli/check/request.h"

#include <stdlib.h>

#include "cli/data/database.h"
#include "cli/describe/json.h"

enum { MOST_LOG_LINES = 20 };

static const char *misuse_of(const request *wanted) {
  if (wanted->arguments.count > 0 && wanted->sample.input == NULL) {
    return "--args names the columns of a --sample. Without one, write --types "
           "'VARCHAR,INTEGER=256'";
  }
  if (wanted->class_name != NULL) return NULL;
  if (wanted->jars.count == 0) return "give --jar, --class or both";
  bool of_one_call = wanted->types.count > 0 || wanted->returns != NULL || wanted->table ||
                     wanted->sample.input != NULL;
  return of_one_call ? "--types, --returns, --table and --sample need --class" : NULL;
}

// A function that prints on each row would bury the report.
static void log_first_lines(void *context, ferry_log_level level, const char *message) {
  static int lines;
  (void)context;
  if (lines > MOST_LOG_LINES) return;
  report_notice("%s%s", level == FERRY_LOG_OUTPUT ? "the function printed: " : "", message);
  if (lines++ == MOST_LOG_LINES) report_notice("further output from Java is left out");
}

int request_prepare(request *wanted, const char *timeout) {
  if (!json_wanted(wanted->format, &wanted->json)) return EXIT_USAGE;
  if (misuse_of(wanted) != NULL) return report_usage("%s", misuse_of(wanted));
  ferry_property *given = options_properties("property", &wanted->property_texts);
  if (given == NULL) return EXIT_USAGE;
  wanted->properties = allocate(wanted->property_texts.count + 2, sizeof *given);
  // Of two properties with one key, the later holds.
  if (timeout != NULL) {
    wanted->properties[wanted->property_count++] = (ferry_property){"timeout", timeout};
  }
  for (size_t i = 0; i < wanted->property_texts.count; i++) {
    wanted->properties[wanted->property_count++] = given[i];
  }
  free(given);
  ferry_set_log(log_first_lines, NULL);
  // An edge value can ask for gigabytes, which a small heap refuses at once.
  const char *options[] = {"-Xmx512m"};
  ferry_error error;
  if (timeout != NULL &&
      ferry_jvm_start(&FERRY_OPTIONS(ferry_jvm_options, .options = options, .option_count = 1),
                      &error) != FERRY_OK) {
    return report_error(&error);
  }
  return EXIT_OK;
}

void request_free(request *wanted) { free(wanted->properties); }

ferry_status request_load(const request *wanted, const char *class_name,
                          const ferry_property *variant, ferry_function **out, ferry_error *error) {
  if (variant != NULL) wanted->properties[wanted->property_count] = *variant;
  ferry_function_options options = FERRY_OPTIONS(
      ferry_function_options, .class_name = class_name,
      .jars = (const char *const *)wanted->jars.items, .jar_count = wanted->jars.count,
      .kind = wanted->table ? FERRY_KIND_TABLE : FERRY_KIND_AUTO, .properties = wanted->properties,
      .property_count = wanted->property_count + (variant != NULL));
  ferry_status status = ferry_function_load(&options, out, error);
  return status == FERRY_INVALID ? fail_usage(error, "%s", error->message) : status;
}
