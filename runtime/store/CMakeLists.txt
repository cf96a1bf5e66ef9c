troupe_library(troupe_store engine troupe_posix SQLite::SQLite3)
