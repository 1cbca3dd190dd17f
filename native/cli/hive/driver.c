#include "cli/hive/driver.h"

#include <errno.h>

#include "cli/function.h"
#include "cli/hive/stored.h"
#include "cli/interrupt.h"

// The driver answers ten times a second, if only to say that it is busy.
enum { BUSY_ANSWERS_AFTER_INTERRUPT = 20 };

static const char MORE_HEAP[] = "Raise --memory-mib, or -Xmx in FERRY_JVM_OPTIONS";

static ferry_status instantiate(hive_driver *driver, ferry_function *function, ferry_error *error) {
  if (ferry_function_inspect(function)->containment != FERRY_CONTAINMENT_THREAD) {
    return ferry_fail(
        error, FERRY_UNSUPPORTED,
        "ferry hive runs functions in its own process, which FERRY_CONTAINMENT forbids");
  }
  ferry_type *texts = NULL;
  ferry_call *call = NULL;
  FERRY_TRY(ferry_type_parse("VARCHAR[]", NULL, &texts, error));
  ferry_bind_options options = FERRY_OPTIONS(
      ferry_bind_options, .arguments = (const ferry_type *const *)&texts, .argument_count = 1);
  ferry_status status = ferry_call_bind(function, &options, &call, error);
  if (status == FERRY_OK) status = ferry_scalar_open(call, NULL, &driver->instance, error);
  ferry_call_release(call);
  ferry_type_release(texts);
  return status;
}

ferry_status hive_driver_open(hive_driver *driver, hive_engine_options options, const char *catalog,
                              ferry_error *error) {
  ferry_property line = {"hiveql_version", options.line};
  background_load load = {0};
  background_load_start(
      &load, FERRY_OPTIONS(ferry_function_options, .class_name = "dev.ferry.hiveql.session.Driver",
                           .properties = &line, .property_count = 1));
  ferry_status status = hive_engine_open(options, &driver->engine, error);
  if (status == FERRY_OK) {
    status = ferry_catalog_open(
        &FERRY_OPTIONS(ferry_catalog_options, .path = catalog, .cancel = interrupt_flag()),
        &driver->catalog, error);
  }
  ferry_function *function = NULL;
  ferry_status loaded = background_load_finish(&load, &function, status == FERRY_OK ? error : NULL);
  if (status == FERRY_OK) status = loaded;
  if (status == FERRY_OK) status = instantiate(driver, function, error);
  ferry_function_release(function);
  return status;
}

void hive_driver_close(hive_driver *driver) {
  if (driver->instance != NULL && !driver->is_stuck) {
    message order = {0};
    message_add(&order, "end");
    ferry_error error;
    if (hive_driver_order(driver, &order, &(ferry_items){0}, &error) != FERRY_OK) {
      report_error(&error);
    }
  }
  ferry_scalar_close(driver->instance, NULL);
  ferry_catalog_close(driver->catalog);
  hive_engine_close(driver->engine);
}

static void add_path(void *reply, const char *path) { message_add(reply, path); }

static void write_lines(ferry_items request) {
  for (int64_t i = 1; i < request.count; i++) {
    ferry_span line = request.values[i].bytes;
    fwrite(line.data, 1, (size_t)line.length, results());
    fputc('\n', results());
  }
}

static ferry_status serve(hive_driver *driver, ferry_items request, message *reply,
                          ferry_error *error) {
  hive_engine *engine = driver->engine;
  const char *first = message_text(request, 1);
  const char *second = message_text(request, 2);
  if (message_is(request, "run")) return hive_engine_query(engine, first, NULL, error);
  if (message_is(request, "rows")) return hive_engine_query(engine, first, reply, error);
  if (message_is(request, "print")) return hive_engine_print(engine, first, reply, error);
  if (message_is(request, "function"))
    return hive_engine_add_function(engine, first, second, error);
  if (message_is(request, "table")) return hive_engine_add_table(engine, first, second, error);
  if (message_is(request, "fetch")) return ferry_fetch(first, add_path, reply, error);
  if (message_is(request, "stored")) return hive_stored_list(driver->catalog, reply, error);
  if (message_is(request, "change")) return hive_stored_change(driver->catalog, first, error);
  if (message_is(request, "extract")) {
    return hive_stored_extract(driver->catalog, first, hive_engine_scratch(engine), reply, error);
  }
  if (message_is(request, "threads")) hive_engine_use_one_thread(engine, strcmp(first, "one") == 0);
  if (message_is(request, "write")) write_lines(request);
  if (message_is(request, "say")) fprintf(stderr, "%s\n", first);
  return FERRY_OK;
}

static void answer(hive_driver *driver, ferry_items request, message *reply) {
  ferry_error error;
  message_add(reply, "served");
  ferry_status status = serve(driver, request, reply, &error);
  if (driver->write_error == 0 && (ferror(results()) || fflush(results()) != 0)) {
    driver->write_error = errno;
  }
  if (status == FERRY_OK) return;
  message_free(reply);
  message_add(reply, "unserved");
  message_add(reply, ferry_status_name(status));
  message_add(reply, error.message);
  message_add(reply, error.trace);
}

static ferry_status send(hive_driver *driver, message *sent, ferry_items *received,
                         ferry_error *error) {
  ferry_value argument = {.items = {sent->items, (int64_t)sent->count}};
  ferry_value result = {0};
  ferry_status status = ferry_scalar_run_row(driver->instance, &argument, &result, error);
  message_free(sent);
  *received = result.items;
  return status;
}

ferry_status hive_driver_order(hive_driver *driver, message *order, ferry_items *outcome,
                               ferry_error *error) {
  for (int patience = BUSY_ANSWERS_AFTER_INTERRUPT;;) {
    driver->is_stuck = true;
    ferry_status status = send(driver, order, outcome, error);
    // To free the heap, ferry may have given up the driver's own instance too.
    if (status == FERRY_POISONED || status == FERRY_NO_MEMORY) {
      return ferry_fail(error, status, "the Java heap is full, which ends the session. %s",
                        MORE_HEAP);
    }
    FERRY_TRY(status);
    if (message_is(*outcome, "busy")) {
      if (interrupted() && --patience == 0) return fail_interrupted(error);
      message_add(order, "busy");
    } else if (message_is(*outcome, "outcome")) {
      driver->is_stuck = false;
      return FERRY_OK;
    } else {
      answer(driver, *outcome, order);
    }
  }
}
