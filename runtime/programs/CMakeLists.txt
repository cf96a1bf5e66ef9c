troupe_library(troupe_program_calls . troupe_host nlohmann_json::nlohmann_json EXCEPT "_actor\\.cpp$")
troupe_library(troupe_programs . troupe_program_calls troupe_actors ONLY "_actor\\.cpp$")
