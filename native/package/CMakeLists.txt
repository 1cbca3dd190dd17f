install(TARGETS ferry EXPORT ferry LIBRARY DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/native/include/ferry.h DESTINATION include)
