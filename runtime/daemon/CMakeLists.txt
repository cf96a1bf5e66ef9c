troupe_library(troupe_process process troupe_config troupe_posix CLI11::CLI11 spdlog::spdlog)
troupe_library(troupe_tree tree troupe_gateway troupe_store_actor troupe_host spdlog::spdlog)
troupe_program(trouped main.cpp troupe_tree troupe_process)
