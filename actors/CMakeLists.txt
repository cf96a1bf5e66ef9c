troupe_library(troupe_actors . troupe_interfaces)
