troupe_library(troupe_checkup . troupe_posix)
