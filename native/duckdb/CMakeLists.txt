include(fetch.cmake)
