troupe_library(troupe_process process troupe_config troupe_posix CLI11::CLI11 spdlog::spdlog)
