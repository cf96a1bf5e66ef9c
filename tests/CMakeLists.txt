find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework)
troupe_import(rapidcheck::rapidcheck rapidcheck)

# Tests gain nothing from optimisation, and it doubles their build time.
add_compile_options(-O0)
# A unity build makes every source an included file, which this warning mistakes for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_custom_target(tests)

set(timeout 600)
if(TROUPE_SANITIZE)
  set(timeout 3600)
endif()

troupe_library(troupe_test_support support troupe_posix Boost::unit_test_framework
               rapidcheck::rapidcheck)
add_library(troupe_test_main OBJECT support/main.cpp)
target_link_libraries(troupe_test_main PUBLIC troupe_test_support)

# Real daemons and commands, in scratch folders.
troupe_library(troupe_test_site site troupe_test_support troupe_client troupe_transport
               nlohmann_json::nlohmann_json)
target_compile_definitions(troupe_test_site PUBLIC TROUPE_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
add_dependencies(troupe_test_site troupe trouped troupe-shepherd)

# troupe_test(FOLDER DEPENDENCY...): one test program of the sources in FOLDER, named after it.
# A dependency that is a program is built first; tests find it in TROUPE_BIN_DIR.
function(troupe_test folder)
  string(REPLACE "/" "_" name "test_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE troupe_test_main)
  foreach(dependency IN LISTS ARGN)
    get_target_property(type ${dependency} TYPE)
    if(type STREQUAL "EXECUTABLE")
      add_dependencies(${name} ${dependency})
    else()
      target_link_libraries(${name} PRIVATE ${dependency})
    endif()
  endforeach()
  target_compile_definitions(${name} PRIVATE TROUPE_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
  troupe_sanitize(${name})
  add_dependencies(tests ${name})
  add_test(NAME ${folder} COMMAND ${name} --report_level=short)
  set_tests_properties(${folder} PROPERTIES TIMEOUT ${timeout})
endfunction()

troupe_test(protocol troupe_records)
troupe_test(config troupe_nomad_registry)
troupe_test(config/import troupe_config_import)
troupe_test(fuzz troupe_config_import troupe_socket)
troupe_test(actors/machines troupe_machines)
troupe_test(actors/cluster troupe_stage troupe_store_actor)
troupe_test(runtime/store troupe_store_startup)
add_test(NAME runtime/store/postgres
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/site/with-postgres" $<TARGET_FILE:test_runtime_store>
                 --report_level=short --run_test=writes,listings,arrays,cluster_state,purging,shared)
set_tests_properties(runtime/store/postgres PROPERTIES TIMEOUT ${timeout})
target_compile_definitions(test_runtime_store PRIVATE TROUPE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
troupe_test(runtime/shepherd troupe_runner troupe_foreman troupe_host troupe-shepherd)
troupe_test(runtime/host troupe_host troupe-shepherd)
troupe_test(runtime/programs troupe_programs troupe-shepherd)
troupe_test(runtime/gateway troupe_socket)
troupe_test(runtime/link troupe_transport)
troupe_test(runtime/daemon troupe_process troupe_tree)
troupe_test(runtime/cli troupe_cli nlohmann_json::nlohmann_json)
troupe_test(runtime/console troupe_console)
troupe_test(runtime/replay troupe_replay ZLIB::ZLIB troupe_test_site troupe-lab)
troupe_test(runtime/simulation troupe_simulation troupe_test_site troupe-lab)
troupe_test(system troupe_test_site)

# These play scripts that lie beside them.
foreach(area clients console deployment extensions http nomad pbs slurm standby state steps)
  troupe_test(system/${area} troupe_test_site)
  target_compile_definitions(test_system_${area} PRIVATE TROUPE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()
add_dependencies(test_system_console troupe-console)
add_dependencies(test_system_deployment manuals)
target_compile_definitions(test_system_deployment PRIVATE TROUPE_CMAKE="${CMAKE_COMMAND}")
target_link_libraries(test_system_http PRIVATE troupe_http_server)

# Built with the tests, and run by hand.
add_executable(bench_placement bench/placement.cpp)
target_link_libraries(bench_placement PRIVATE troupe_replay)
add_executable(bench_load bench/load.cpp)
target_link_libraries(bench_load PRIVATE troupe_client)
foreach(bench bench_placement bench_load)
  target_compile_options(${bench} PRIVATE $<$<CONFIG:Release>:-O2>)
  add_dependencies(tests ${bench})
endforeach()

# For scripts/fuzz. Of the socket's server it takes only the one file, which needs no other.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  add_executable(fuzzer ${sources} ../runtime/gateway/socket/request_weight.cpp)
  target_include_directories(fuzzer PRIVATE "${PROJECT_BINARY_DIR}/include/troupe_socket")
  target_link_libraries(fuzzer PRIVATE troupe_config_import msgpackc-cxx -fsanitize=fuzzer)
endif()
