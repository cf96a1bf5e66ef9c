# CAF is slow to compile, so state machines and policy are a library that cannot include it.
set(with_caf "/actors/core/[^/]*$|(_actor|/controller)\\.cpp$")
troupe_library(troupe_machines . troupe_records EXCEPT "${with_caf}")
target_link_libraries(troupe_machines PRIVATE re2::re2)
troupe_library(troupe_actors . troupe_machines troupe_interfaces ONLY "${with_caf}")
