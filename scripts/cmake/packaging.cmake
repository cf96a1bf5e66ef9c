# `cmake --install` and `cpack`. Nothing that is installed names the prefix, so it can be moved.
# What has not been built is left out of an installation, and refused by the package.

set(packaging "${PROJECT_SOURCE_DIR}/scripts/packaging")
set(manuals "${PROJECT_BINARY_DIR}/manuals")
get_property(programs GLOBAL PROPERTY TROUPE_PROGRAMS)

add_custom_command(
  OUTPUT "${manuals}/completion/troupe"
  COMMAND "${packaging}/make-manuals" "${PROJECT_BINARY_DIR}/bin" "${manuals}"
  DEPENDS ${programs} "${packaging}/make-manuals" "${packaging}/help-to-man.awk"
          "${packaging}/completion.bash"
  COMMENT "Making man pages and completion from --help"
  VERBATIM)
add_custom_target(manuals ALL DEPENDS "${manuals}/completion/troupe")

# The programs find each other, and the Slurm and PBS names, beside their own files. Only Troupe's
# own two names go on the PATH. `man` finds the others' pages once `troupe env` has put them there.
install(TARGETS ${programs} DESTINATION libexec/troupe OPTIONAL)
install(DIRECTORY "${PROJECT_BINARY_DIR}/bin/compat" DESTINATION libexec/troupe)
install(DIRECTORY "${manuals}/compat/" DESTINATION libexec/troupe/man OPTIONAL)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links")
foreach(name troupe trouped)
  file(CREATE_LINK ../libexec/troupe/${name} "${PROJECT_BINARY_DIR}/links/${name}" SYMBOLIC)
endforeach()
install(DIRECTORY "${PROJECT_BINARY_DIR}/links/" DESTINATION bin)

install(DIRECTORY "${packaging}/systemd/" DESTINATION lib/systemd/system)
install(DIRECTORY "${manuals}/man" DESTINATION share OPTIONAL)
install(DIRECTORY "${manuals}/completion/" DESTINATION share/bash-completion/completions OPTIONAL)
install(DIRECTORY "${packaging}/etc" DESTINATION share/troupe)
install(FILES README.md DESTINATION share/doc/troupe)
install(DIRECTORY docs DESTINATION share/doc/troupe)
install(FILES examples/cluster.toml examples/policy.toml DESTINATION share/doc/troupe/examples)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME troupe)
set(CPACK_PACKAGE_CONTACT "Troupe's maintainers <root@localhost>"
    CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "batch scheduler that runs Slurm's and PBS's scripts")
set(CPACK_PACKAGE_DESCRIPTION
    "The controller, the node's daemon and the commands, for one machine or a cluster.
It can be installed beside Slurm or PBS, whose commands it does not replace.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${packaging}/debian/arrange.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It is loaded on demand, so the search for libraries does not find it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libpq5 (>= 14)")
# hwloc finds GPUs with its plugins.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libhwloc-plugins)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, postgresql")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${packaging}/debian/${file}")
endforeach()
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
