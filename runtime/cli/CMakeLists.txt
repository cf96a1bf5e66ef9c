troupe_library(troupe_cli . troupe_client troupe_config)
target_link_libraries(troupe_cli PRIVATE CLI11::CLI11)

troupe_program(troupe main.cpp troupe_cli)
# Scripts call it in loops, and loading shared libraries would take most of its time.
target_link_options(troupe PRIVATE -static-libstdc++ -static-libgcc)
