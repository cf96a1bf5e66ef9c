troupe_library(troupe_host . troupe_shepherd hwloc::hwloc Threads::Threads)
