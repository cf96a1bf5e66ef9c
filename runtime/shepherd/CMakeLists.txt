troupe_library(troupe_shepherd . troupe_posix troupe_config)

# Each job forks this program twice. Every shared library adds mappings to copy, and every lazily
# bound symbol would be looked up again in each child.
troupe_program(troupe-shepherd main.cpp troupe_shepherd)
target_link_options(troupe-shepherd PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,now)
