# The public headers, and the package that finds them.
add_library(troupe_extension INTERFACE)
target_include_directories(troupe_extension INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:include>)
target_compile_features(troupe_extension INTERFACE cxx_std_20)
set_target_properties(troupe_extension PROPERTIES EXPORT_NAME extension)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TroupeConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
set(package share/cmake/Troupe)
install(DIRECTORY include/troupe DESTINATION include)
install(TARGETS troupe_extension EXPORT TroupeTargets)
install(EXPORT TroupeTargets NAMESPACE Troupe:: DESTINATION ${package})
install(FILES cmake/TroupeConfig.cmake "${CMAKE_CURRENT_BINARY_DIR}/TroupeConfigVersion.cmake"
        DESTINATION ${package})

troupe_library(troupe_extension_library library troupe_extension troupe_posix)
troupe_library(troupe_extension_guest guest troupe_extension_library troupe_config Threads::Threads
               ${CMAKE_DL_LIBS})
troupe_library(troupe_extensions actor troupe_extension_guest troupe_actors)
