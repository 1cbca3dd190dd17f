// Hive's statements as a script's language.
#ifndef FERRY_CLI_HIVE_SESSION_H
#define FERRY_CLI_HIVE_SESSION_H

#include "cli/hive/driver.h"
#include "cli/script/script.h"

/// A script_reader's session. Starts zeroed.
typedef struct hive_session {
  hive_driver driver;
  int exit_status;  ///< As Hive's own command would have it.
  int depth;        ///< Of SOURCE within SOURCE.
} hive_session;

extern const script_language hive_language;

/// Gives the driver an order that is no statement of a script.
ferry_status hive_session_order(hive_session *session, message *order, ferry_error *error);

/// The same, for one whose outcome has an answer, which is valid until the next order.
ferry_status hive_session_ask(hive_session *session, message *order, ferry_items *outcome,
                              ferry_error *error);

#endif
