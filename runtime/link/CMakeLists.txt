troupe_library(troupe_trust trust troupe_config troupe_posix OpenSSL::Crypto)
troupe_library(troupe_transport transport troupe_trust OpenSSL::SSL Threads::Threads)
troupe_library(troupe_link actor troupe_transport troupe_actors caf::io)
