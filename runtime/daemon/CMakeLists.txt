troupe_library(troupe_process process troupe_transport troupe_extension_library CLI11::CLI11 spdlog::spdlog)
troupe_library(troupe_tree tree troupe_gateway troupe_store_actor troupe_host troupe_programs
               troupe_checkup troupe_link spdlog::spdlog)
troupe_library(troupe_web web troupe_nomad troupe_process troupe_http_server troupe_http_native
               troupe_http_metrics)
troupe_library(troupe_upkeep upkeep troupe_backup troupe_cli troupe_process)
troupe_program(trouped main.cpp troupe_upkeep troupe_tree troupe_process troupe_web)

# Packed relocations spare each node 0.7 MiB. Those of mold 1.10 lack a mark that glibc asks for.
include(CheckSourceRuns)
set(pack_relocations -fuse-ld=bfd -Wl,-z,pack-relative-relocs)
block()
  set(CMAKE_REQUIRED_LINK_OPTIONS ${pack_relocations} -Wl,--fatal-warnings)
  check_source_runs(CXX "int main() {}" PACKED_RELOCATIONS_WORK)
endblock()
if(PACKED_RELOCATIONS_WORK AND NOT TROUPE_SANITIZE)
  target_link_options(trouped PRIVATE ${pack_relocations})
endif()
