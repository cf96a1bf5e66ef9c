troupe_library(troupe_socket socket troupe_posix Boost::headers Threads::Threads)
troupe_library(troupe_gateway actor troupe_socket troupe_actors)
