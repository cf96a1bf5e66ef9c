troupe_library(troupe_store engine troupe_posix SQLite::SQLite3)
troupe_library(troupe_store_actor actor troupe_store troupe_actors)
