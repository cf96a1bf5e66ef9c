troupe_library(troupe_store engine troupe_posix SQLite::SQLite3)
target_link_libraries(troupe_store PRIVATE PostgreSQL::PostgreSQL)
troupe_library(troupe_store_startup actor troupe_store EXCEPT "_actor\\.cpp$")
troupe_library(troupe_store_actor actor troupe_store_startup troupe_actors ONLY "_actor\\.cpp$")
