// Hudi tables in `ferry sql`: FROM 'folder', and read_hudi('folder', ...) for the other views.
#ifndef FERRY_CLI_SQL_HUDI_H
#define FERRY_CLI_SQL_HUDI_H

#include "cli/database/database.h"

ferry_status sql_register_hudi(database *db, ferry_error *error);

#endif
