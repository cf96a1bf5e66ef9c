# troupe_library(NAME FOLDER DEPENDENCY... [ONLY REGEX] [EXCEPT REGEX]): the sources under FOLDER,
# but for a main.cpp.
#
# The source root is on no include path. Each library offers a link to its own folder instead, so
# including a header of a library that is not a dependency fails to compile.
function(troupe_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ONLY;EXCEPT" "")
  get_filename_component(folder "${folder}" ABSOLUTE)
  file(RELATIVE_PATH include_as "${PROJECT_SOURCE_DIR}" "${folder}")
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  get_filename_component(parent "${root}/${include_as}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${folder}" "${root}/${include_as}" SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(arg_ONLY)
    list(FILTER sources INCLUDE REGEX "${arg_ONLY}")
  endif()
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  if(sources)
    add_library(${name} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${name} ${scope} "${root}")
  target_link_libraries(${name} ${scope} ${arg_UNPARSED_ARGUMENTS})
endfunction()

# troupe_program(NAME MAIN DEPENDENCY...): a program in bin/, where it finds the others.
# It is installed if it has been built.
function(troupe_program name main)
  add_executable(${name} "${main}")
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  troupe_sanitize(${name})
  set_property(GLOBAL APPEND PROPERTY TROUPE_PROGRAMS ${name})
endfunction()
