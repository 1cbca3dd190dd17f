# What an engine builds against. Every path is relative, so the installed tree can move.
include(CMakePackageConfigHelpers)

target_link_options(ferry PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/ferry.map)

if(SKBUILD)
  # A wheel cannot hold symbolic links, so the library goes in once, under its soname.
  install(FILES $<TARGET_FILE:ferry> DESTINATION lib RENAME $<TARGET_SONAME_FILE_NAME:ferry>)
else()
  install(TARGETS ferry EXPORT ferry LIBRARY DESTINATION lib)
  install(FILES ${PROJECT_SOURCE_DIR}/native/include/ferry.h DESTINATION include)
  install(EXPORT ferry NAMESPACE ferry:: FILE ferry-config.cmake DESTINATION lib/cmake/ferry)
  write_basic_package_version_file(ferry-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ferry-config-version.cmake DESTINATION lib/cmake/ferry)
  configure_file(ferry.pc.in ferry.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ferry.pc DESTINATION lib/pkgconfig)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/ferry)
if(FERRY_DUCKDB AND TARGET jars)
  add_custom_target(stage_examples ALL COMMAND ${CMAKE_COMMAND} -E copy_if_different
    ${PROJECT_BINARY_DIR}/jars/examples.jar ${FERRY_STAGE}/share/ferry)
  add_dependencies(stage_examples jars)
endif()
