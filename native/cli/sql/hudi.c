#include "cli/sql/hudi.h"

#include "cli/database/calls.h"
#include "cli/hudi/functions.h"

static const char MACRO[] =
    "CREATE TEMPORARY MACRO read_hudi(folder, read_optimized := false, as_of := NULL, "
    "since := NULL, meta_columns := false) AS TABLE FROM ferry_scan('hudi_read', "
    "json_object('table', folder, 'read_optimized', read_optimized::BOOLEAN, "
    "'as_of', as_of::VARCHAR, 'since', since::VARCHAR, 'meta_columns', meta_columns::BOOLEAN"
    ")::VARCHAR, " HUDI_SPLITS ")";

static void claim_table(duckdb_v2_replacement_scan_info_handle info,
                        duckdb_v2_context_handle context, duckdb_v2_error_info_handle *fault) {
  (void)context;
  duckdb_v2_qname_handle name = NULL;
  duckdb_v2_identifier_t part;
  idx_t parts = 0;
  if (duckdb_v2_replacement_scan_get_name(info, &name, fault)) return;
  void *mark = arena_mark();
  if (!duckdb_v2_qname_get_part_count(name, &parts, fault) && parts == 1 &&
      !duckdb_v2_qname_get_part(name, 0, &part, fault) &&
      hudi_is_table(arena_copy(part.ptr, part.len))) {
    hudi_spec spec = {0};
    spec_add(&spec, "table", arena_copy(part.ptr, part.len));
    const char *sql = arena_format("FROM %s", hudi_scan(&spec));
    duckdb_v2_replacement_scan_set_subquery(info, DUCK_STR(sql), fault);
  }
  arena_release(mark);
  duckdb_v2_qname_destroy(&name);
}

ferry_status sql_register_hudi(database *db, ferry_error *error) {
  FERRY_TRY(hudi_register(db, error));
  FERRY_TRY(query_run(db->reading, MACRO, NULL, error));
  duckdb_v2_replacement_scan_handle scan = NULL;
  FERRY_TRY(DB(replacement_scan_create, factory_of(db->reading), &scan));
  ferry_status status = DB(replacement_scan_set_callback, scan, claim_table);
  if (status == FERRY_OK) status = DB(connection_register_replacement_scan, db->reading, scan);
  duckdb_v2_replacement_scan_destroy(&scan);
  return status;
}
