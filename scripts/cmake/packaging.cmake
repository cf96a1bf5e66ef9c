# `cmake --install` and `cpack`. Nothing that is installed names the prefix, so it can be moved.

set(packaging "${PROJECT_SOURCE_DIR}/scripts/packaging")
set(manuals "${PROJECT_BINARY_DIR}/manuals")
get_property(programs GLOBAL PROPERTY TROUPE_PROGRAMS)
# Whatever the umask, since a root daemon refuses what others can change, and users must get in.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

function(install_folder)
  install(DIRECTORY ${ARGN} DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
endfunction()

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
install(TARGETS ${programs} DESTINATION libexec/troupe)
install_folder("${PROJECT_BINARY_DIR}/bin/compat" DESTINATION libexec/troupe)
install_folder("${manuals}/compat/" DESTINATION libexec/troupe/man)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links")
foreach(name troupe trouped)
  file(CREATE_LINK ../libexec/troupe/${name} "${PROJECT_BINARY_DIR}/links/${name}" SYMBOLIC)
endforeach()
install_folder("${PROJECT_BINARY_DIR}/links/" DESTINATION bin)

install_folder("${packaging}/systemd/" DESTINATION lib/systemd/system)
install_folder("${manuals}/man" DESTINATION share)
install_folder("${manuals}/completion/" DESTINATION share/bash-completion/completions)
install_folder("${packaging}/etc" DESTINATION share/troupe)
install(FILES README.md DESTINATION share/doc/troupe)
install_folder(docs DESTINATION share/doc/troupe)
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
# hwloc finds GPUs with its plugins.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libhwloc-plugins)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, postgresql")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${packaging}/debian/${file}")
endforeach()
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
