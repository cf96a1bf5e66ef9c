troupe_library(troupe_stage . troupe_actors ONLY "/stage\\.cpp$")
