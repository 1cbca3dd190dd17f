# Builds by itself against an installed ferry: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(embed LANGUAGES C)

if(NOT TARGET ferry::ferry)
  find_package(ferry 0.1 REQUIRED)
endif()

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE ferry::ferry)

add_executable(sort_versions sort.c)
target_link_libraries(sort_versions PRIVATE ferry::ferry)

add_library(columns MODULE columns.c)
