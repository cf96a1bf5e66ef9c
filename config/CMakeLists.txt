troupe_library(troupe_config . troupe_records EXCEPT "/config/(import|nomad/job)/[^/]*$")
troupe_library(troupe_config_import import troupe_config)
# Keeps toml++ and its macros apart from the code that reads jobs.
set_source_files_properties(cluster_file.cpp policy_file.cpp toml_values.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
troupe_library(troupe_config_nomad nomad/job troupe_config nlohmann_json::nlohmann_json)
