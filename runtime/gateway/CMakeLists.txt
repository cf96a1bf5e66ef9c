troupe_library(troupe_socket socket troupe_posix Boost::headers Threads::Threads)
