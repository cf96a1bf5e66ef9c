# All but io/ is plain: it needs no terminal, socket, thread or clock.
troupe_library(troupe_console . troupe_cli EXCEPT "/console/io/[^/]*$")
troupe_library(troupe_console_io io troupe_console ncurses::wide ncurses::terminfo Threads::Threads)
troupe_program(troupe-console main.cpp troupe_console_io)
