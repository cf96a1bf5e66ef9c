troupe_library(troupe_shepherd . troupe_posix troupe_config EXCEPT "/shepherd/(tasks|group)/[^/]*$")
troupe_library(troupe_runner tasks troupe_shepherd)
troupe_library(troupe_foreman group troupe_shepherd)
troupe_program(troupe-shepherd main.cpp troupe_runner troupe_foreman)

# Each job forks this program twice, and every shared library adds mappings to copy. The sanitizers
# cannot be linked statically.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(troupe-shepherd PRIVATE -static)
endif()
