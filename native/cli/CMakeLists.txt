# Only the second list is given DuckDB's headers. The rest goes through database/database.h.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB duckdb_sources CONFIGURE_DEPENDS database/*.c sql/*.c hive/engine.c)
list(REMOVE_ITEM sources ${duckdb_sources})
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
add_library(ferry_command_duckdb OBJECT ${duckdb_sources})
target_link_libraries(ferry_command_duckdb PRIVATE ferry_duckdb_v2)

add_executable(ferry_command ${sources})
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
target_link_libraries(ferry_command PRIVATE ferry_command_duckdb ferry ferry_base
  PkgConfig::LIBEDIT Threads::Threads m)
install(TARGETS ferry_command RUNTIME DESTINATION bin)
