# What the .deb has beyond an installed prefix: files in /etc, and compressed man pages.

set(root "${CPACK_TEMPORARY_DIRECTORY}")
file(COPY "${root}/usr/share/troupe/etc" DESTINATION "${root}")

file(GLOB_RECURSE pages "${root}/usr/share/man/*")
if(NOT pages)  # They are made last, from all the programs.
  message(FATAL_ERROR "The build is not complete; run scripts/setup first")
endif()
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u+w,go=u,go-w "${root}" COMMAND_ERROR_IS_FATAL ANY)
