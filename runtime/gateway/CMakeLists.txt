troupe_library(troupe_socket socket troupe_posix Boost::headers Threads::Threads)
target_link_libraries(troupe_socket PRIVATE msgpackc-cxx)
troupe_library(troupe_gateway actor troupe_socket troupe_actors troupe_config troupe_trust
               troupe_extensions)
