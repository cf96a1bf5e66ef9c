# AddressSanitizer and UBSan, for scripts/sanitize. Each process writes its findings to a file of its
# own in the folder TROUPE_SANITIZE, since many have no stderr that anyone reads.
set(TROUPE_SANITIZE "" CACHE PATH "Build with sanitizers, which report to this folder")

# troupe_sanitize(PROGRAM): compiles the options in, since not every process inherits variables.
function(troupe_sanitize program)
  if(NOT TROUPE_SANITIZE)
    return()
  endif()
  set(common "log_path=${TROUPE_SANITIZE}/finding:log_exe_name=1")
  set(undefined "${common}:print_stacktrace=1:suppressions=${TROUPE_SANITIZE}/suppressions")
  # A failed assertion is a finding too. Jobs inherit the limit on core files, so it must stay.
  set(address "${common}:handle_abort=1:disable_coredump=0")
  if(program STREQUAL "troupe-shepherd")
    # A runner kills itself with the signal that killed its task, which is no finding. And what the
    # launcher has freed would count towards each job's peak memory.
    string(APPEND address ":handle_segv=0:handle_sigbus=0:handle_sigfpe=0:quarantine_size_mb=1")
  else()
    string(APPEND address ":quarantine_size_mb=32")
  endif()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${program}_sanitizer_options.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT [[
extern "C" const char* __asan_default_options() { return "@address@"; }
extern "C" const char* __ubsan_default_options() { return "@undefined@"; }
// What hwloc's plugins keep in their static variables would look leaked once they were unloaded.
extern "C" int dlclose(void*) { return 0; }
]])
  target_sources(${program} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

if(TROUPE_SANITIZE)
  # The vptr check opens a pipe, so it accuses sound objects in a process that is out of descriptors.
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=address,undefined -fno-sanitize=vptr"
                                " -fno-omit-frame-pointer")
  # -Og compiles a sixth slower than -O0, and spares the tests' deadlines.
  set(CMAKE_CXX_FLAGS_DEBUG "-Og -g1")
  # GCC warns about the code that the sanitizers add. The ordinary build has the warnings.
  add_compile_options(-w)
  # With GCC's two shared libraries, UBSan ignores log_path.
  add_link_options(-static-libasan -static-libubsan)
endif()
