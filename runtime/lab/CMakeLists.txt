troupe_library(troupe_lab . troupe_cli troupe_simulation $<TARGET_NAME_IF_EXISTS:troupe_replay>)
troupe_program(troupe-lab main.cpp troupe_lab)
