# Defines duckdb::headers and duckdb::duckdb, and puts DuckDB's library into lib/.
#
# DuckDB's makers publish the library, with the whole C API, Parquet, JSON and ICU, inside their
# JDBC jar, and the headers inside their Python source package. Maven and pip fetch them, so the
# user's mirrors apply.

set(FERRY_DUCKDB_VERSION 2.0.0)
set(FERRY_DUCKDB_LIBRARY "" CACHE FILEPATH "A DuckDB ${FERRY_DUCKDB_VERSION} library of your own")
set(FERRY_DUCKDB_INCLUDE "" CACHE PATH "A folder with duckdb.h, duckdb_v2.h and duckdb_extension.h")

set(duckdb_jar_version ${FERRY_DUCKDB_VERSION}.1)
set(duckdb_jar_sha256 6cb8b0e0fc51b2e45aead2d2c1e1fd09dd10267db2966e69aaab0de67319f826)
set(duckdb_source_sha256 09de511ef0dc76a5213e8d3d87a8b89bb4d3e8a6fe73a9f60dc001269946b44f)

if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(duckdb_cache $ENV{XDG_CACHE_HOME})
elseif(NOT "$ENV{HOME}" STREQUAL "")
  set(duckdb_cache $ENV{HOME}/.cache)
else()
  set(duckdb_cache ${PROJECT_BINARY_DIR}/cache)
endif()
set(duckdb_cache ${duckdb_cache}/ferry/duckdb-${duckdb_jar_version})

# Runs the command in ARGN, which leaves `archive` in the current folder, and moves the members
# that match `pattern` into the cache as the folder `name`. That folder is whole or absent.
function(duckdb_fetch name archive sha256 pattern)
  file(MAKE_DIRECTORY ${duckdb_cache})
  file(LOCK ${duckdb_cache} DIRECTORY GUARD FUNCTION)
  if(EXISTS ${duckdb_cache}/${name})
    return()
  endif()
  message(STATUS "Fetching ${archive}")
  set(scratch ${duckdb_cache}/scratch)
  file(REMOVE_RECURSE ${scratch})
  file(MAKE_DIRECTORY ${scratch})
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${scratch}
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed OR NOT EXISTS ${scratch}/${archive})
    message(FATAL_ERROR "Cannot fetch ${archive} (${failed}):\n${log}\n"
      "To use a DuckDB of your own, set FERRY_DUCKDB_LIBRARY and FERRY_DUCKDB_INCLUDE.")
  endif()
  file(SHA256 ${scratch}/${archive} actual)
  if(NOT actual STREQUAL sha256)
    message(FATAL_ERROR "${archive} has the SHA-256 ${actual}, not ${sha256}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${scratch}/${archive} DESTINATION ${scratch}/all PATTERNS ${pattern})
  get_filename_component(folder ${scratch}/all/${pattern} DIRECTORY)
  file(RENAME ${folder} ${duckdb_cache}/${name})
  file(REMOVE_RECURSE ${scratch})
endfunction()

set(duckdb_include ${FERRY_DUCKDB_INCLUDE})
if(NOT duckdb_include)
  find_program(FERRY_PIP_PYTHON python3 REQUIRED)
  # Inside `pip install`, PYTHONPATH leads to the build's own environment, which hides pip.
  duckdb_fetch(include duckdb-${FERRY_DUCKDB_VERSION}.tar.gz ${duckdb_source_sha256}
    "duckdb-${FERRY_DUCKDB_VERSION}/external/duckdb/src/include/duckdb*.h"
    ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE
    ${FERRY_PIP_PYTHON} -m pip download --no-deps --no-binary duckdb
    duckdb==${FERRY_DUCKDB_VERSION})
  set(duckdb_include ${duckdb_cache}/include)
endif()

set(duckdb_library ${FERRY_DUCKDB_LIBRARY})
if(NOT duckdb_library)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$")
    set(duckdb_platform linux_amd64)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(duckdb_platform linux_arm64)
  else()
    message(FATAL_ERROR "No DuckDB is published for ${CMAKE_SYSTEM_PROCESSOR}: "
      "set FERRY_DUCKDB_LIBRARY")
  endif()
  find_program(FERRY_MAVEN mvn REQUIRED)
  duckdb_fetch(${duckdb_platform} duckdb_jdbc-${duckdb_jar_version}.jar ${duckdb_jar_sha256}
    libduckdb_java.so_${duckdb_platform}
    ${FERRY_MAVEN} --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy
    -Dartifact=org.duckdb:duckdb_jdbc:${duckdb_jar_version} -DoutputDirectory=.)
  set(duckdb_library ${duckdb_cache}/${duckdb_platform}/libduckdb_java.so_${duckdb_platform})
endif()

# The loader looks for a library under its soname, whatever the file was called.
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${duckdb_library} OUTPUT_VARIABLE duckdb_dynamic)
if(NOT duckdb_dynamic MATCHES "SONAME +([^\n]+)")
  message(FATAL_ERROR "${duckdb_library} is not a shared library with a soname")
endif()
set(duckdb_staged ${FERRY_STAGE}/lib/${CMAKE_MATCH_1})
configure_file(${duckdb_library} ${duckdb_staged} COPYONLY)
install(FILES ${duckdb_staged} DESTINATION lib)

add_library(duckdb::headers INTERFACE IMPORTED GLOBAL)
target_include_directories(duckdb::headers INTERFACE ${duckdb_include})
add_library(duckdb::duckdb SHARED IMPORTED GLOBAL)
set_target_properties(duckdb::duckdb PROPERTIES IMPORTED_LOCATION ${duckdb_staged})
target_link_libraries(duckdb::duckdb INTERFACE duckdb::headers)
