troupe_library(troupe_client . troupe_posix)
