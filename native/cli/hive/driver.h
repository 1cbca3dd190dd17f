// The driver in Java, which parses and translates each statement, and what it asks of the command.
#ifndef FERRY_CLI_HIVE_DRIVER_H
#define FERRY_CLI_HIVE_DRIVER_H

#include "cli/hive/engine.h"

/// Starts zeroed.
typedef struct hive_driver {
  hive_engine *engine;
  ferry_catalog *catalog;
  ferry_scalar *instance;
  int write_error;  ///< The errno of standard output, once that has failed.
  bool is_stuck;    ///< It did not heed an interruption, and takes no more messages.
} hive_driver;

/// Starts the JVM. Close the driver whatever the status.
ferry_status hive_driver_open(hive_driver *driver, hive_engine_options options, const char *catalog,
                              ferry_error *error);
void hive_driver_close(hive_driver *driver);

/// Sends and frees `order`, and serves the driver's requests until it gives an outcome, which is
/// valid until the next order.
ferry_status hive_driver_order(hive_driver *driver, message *order, ferry_items *outcome,
                               ferry_error *error);

#endif
