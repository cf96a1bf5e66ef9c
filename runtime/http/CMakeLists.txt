troupe_library(troupe_exchange exchange troupe_records)
troupe_library(troupe_http_server server troupe_exchange troupe_socket troupe_transport
               troupe_client)
troupe_library(troupe_http_native native troupe_exchange troupe_views troupe_client)
target_link_libraries(troupe_http_native PRIVATE nlohmann_json::nlohmann_json)
troupe_library(troupe_http_metrics metrics troupe_exchange)
# Keeps Beast apart, as it is slow to compile.
set_source_files_properties(server/wire.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
