add_subdirectory(c)
add_test(NAME example_embed COMMAND embed ${PROJECT_BINARY_DIR}/jars/examples.jar)
set_tests_properties(example_embed PROPERTIES PASS_REGULAR_EXPRESSION "^20%\n25%\n0%\n$"
  ENVIRONMENT "${FERRY_SANITIZER_OPTIONS}")

add_test(NAME example_sort
  COMMAND sort_versions ${PROJECT_BINARY_DIR}/jars/examples.jar 1.10 1.9 1.2.3 0.11)
set_tests_properties(example_sort PROPERTIES PASS_REGULAR_EXPRESSION "^0.11\n1.2.3\n1.9\n1.10\n$"
  ENVIRONMENT "${FERRY_SANITIZER_OPTIONS}")
