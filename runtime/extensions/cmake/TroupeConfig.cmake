# Troupe::extension                    the headers of the extension API
# troupe_add_extension(NAME SOURCE...) builds NAME.so, for `library` in the cluster file

include("${CMAKE_CURRENT_LIST_DIR}/TroupeTargets.cmake")

function(troupe_add_extension name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE Troupe::extension)
  # Hidden, so that two extensions, or two builds of one, share no symbols in a daemon.
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                                           VISIBILITY_INLINES_HIDDEN ON)
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
endfunction()
