troupe_library(troupe_stage . troupe_actors ONLY "/stage\\.cpp$")

# Only the daemons know CAF.
troupe_library(troupe_world world troupe_store_startup)
troupe_library(troupe_checks checks troupe_world troupe_machines)
troupe_library(troupe_plot plot troupe_world troupe_config)
troupe_library(troupe_staged_daemon daemon troupe_world troupe_stage troupe_store_actor
               troupe_gateway)
troupe_library(troupe_simulation . troupe_checks troupe_plot troupe_staged_daemon
               ONLY "/simulation\\.cpp$")
