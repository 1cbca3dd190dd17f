file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(ferry_command ${sources})
set_target_properties(ferry_command PROPERTIES OUTPUT_NAME ferry)
target_include_directories(ferry_command PRIVATE ${PROJECT_SOURCE_DIR}/native)
target_link_libraries(ferry_command PRIVATE ferry ferry_duckdb_v2 Threads::Threads m)
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
target_link_libraries(ferry_command PRIVATE PkgConfig::LIBEDIT)
# Until libferry defines all of ferry.h.
target_link_options(ferry_command PRIVATE LINKER:--unresolved-symbols=ignore-all LINKER:-z,lazy
  LINKER:--export-dynamic)
install(TARGETS ferry_command RUNTIME DESTINATION bin)
