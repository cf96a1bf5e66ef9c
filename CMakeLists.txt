cmake_minimum_required(VERSION 3.25)
project(Troupe VERSION 0.1.0 LANGUAGES CXX)

include(scripts/cmake/toolchain.cmake)
include(scripts/cmake/sanitizers.cmake)
include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/targets.cmake)

# The layers, lowest first.
add_subdirectory(protocol)
add_subdirectory(config)
add_subdirectory(actors)
add_subdirectory(runtime)

include(scripts/cmake/packaging.cmake)

option(TROUPE_TESTS "Define the test programs (target: tests)" ON)
if(TROUPE_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
