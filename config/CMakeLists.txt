troupe_library(troupe_config . troupe_records)
