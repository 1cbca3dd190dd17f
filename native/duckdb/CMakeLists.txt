include(fetch.cmake)

# The code in this folder serves both of DuckDB's C APIs. v2/ and extension/ each add a thin layer.
file(GLOB shared_sources CONFIGURE_DEPENDS *.c)
add_library(ferry_duckdb_shared OBJECT ${shared_sources})
target_include_directories(ferry_duckdb_shared PUBLIC ${PROJECT_SOURCE_DIR}/native)
target_link_libraries(ferry_duckdb_shared PUBLIC ferry Threads::Threads)

file(GLOB v2_sources CONFIGURE_DEPENDS v2/*.c)
add_library(ferry_duckdb_v2 STATIC ${v2_sources})
target_link_libraries(ferry_duckdb_v2 PUBLIC ferry_duckdb_shared duckdb::duckdb)
