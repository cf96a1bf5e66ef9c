troupe_library(troupe_records records)
target_link_libraries(troupe_records PRIVATE msgpackc-cxx nlohmann_json::nlohmann_json)
set_source_files_properties(records/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS TROUPE_VERSION="${PROJECT_VERSION}")

troupe_library(troupe_interfaces interfaces troupe_records caf::core Threads::Threads)
