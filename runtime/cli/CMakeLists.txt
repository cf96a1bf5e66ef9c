# What users see of jobs and nodes, here and over HTTP.
troupe_library(troupe_views views troupe_posix troupe_config)
troupe_library(troupe_cli . troupe_views troupe_checkup troupe_client troupe_tasks
               EXCEPT "/cli/views/[^/]*$")
target_link_libraries(troupe_cli PRIVATE CLI11::CLI11 troupe_config_import troupe_nomad_registry
                      troupe_extension_library)

troupe_program(troupe main.cpp troupe_cli troupe_slurm troupe_pbs)
# Scripts call it in loops. Fully static, it starts in 0.6 ms; with a shared libc, in 1.0 ms. So it
# must never look up users or hosts, which takes shared libraries. Sanitizers need them too.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(troupe PRIVATE -static)
endif()

# In a folder of their own, so that they hide a real Slurm or PBS only where `troupe env` says so.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin/compat")
foreach(name sacct sacctmgr salloc sbatch scancel scontrol sinfo sprio squeue srun sshare
             pbsnodes qalter qdel qhold qrls qselect qstat qsub)
  file(CREATE_LINK ../troupe "${PROJECT_BINARY_DIR}/bin/compat/${name}" SYMBOLIC)
endforeach()
