troupe_library(troupe_posix . troupe_records)
