add_subdirectory(c)
add_test(NAME example_embed COMMAND embed ${PROJECT_BINARY_DIR}/jars/examples.jar)
set_tests_properties(example_embed PROPERTIES PASS_REGULAR_EXPRESSION "^20%\n25%\n0%\n$"
  ENVIRONMENT "${FERRY_SANITIZER_OPTIONS}")
