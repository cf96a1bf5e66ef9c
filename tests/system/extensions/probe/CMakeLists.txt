# Built by the tests, against an installed copy: the examples, the manual's, and the probe.
cmake_minimum_required(VERSION 3.25)
project(Probe CXX)
find_package(Troupe REQUIRED)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Werror)

troupe_add_extension(probe probe.cpp)
add_subdirectory(../../../../examples/extensions examples)
add_subdirectory("${MANUAL}" manual)
