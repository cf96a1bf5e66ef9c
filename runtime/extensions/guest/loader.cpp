#include "runtime/extensions/guest/loader.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <filesystem>
#include <mutex>

#include "runtime/posix/fd.hpp"

namespace troupe::hosting {
namespace {

/// A library is never unloaded, since a thread may be stuck in it, and dlopen answers a name that
/// it knows with the old code. So each file that has been at a path gets a spelling of its own.
std::string spelling_of(const std::filesystem::path& library) {
  static std::mutex mutex;
  static std::map<std::string, std::map<std::pair<dev_t, ino_t>, size_t>> builds;
  struct stat file {};
  if (::stat(library.c_str(), &file) != 0) throw_errno("cannot read " + library.string());
  const std::scoped_lock lock{mutex};
  auto& seen = builds[library];
  const auto earlier = seen.emplace(std::pair{file.st_dev, file.st_ino}, seen.size()).first->second;
  return library.parent_path().string() + std::string(earlier + 1, '/') +
         library.filename().string();
}

}  // namespace

std::unique_ptr<ext::Extension> make_extension(const std::string& library, ext::Host& host) {
  void* loaded = ::dlopen(spelling_of(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* factory = loaded != nullptr ? ::dlsym(loaded, "troupe_make_extension") : nullptr;
  if (factory == nullptr) throw std::runtime_error{"cannot load " + library + ": " + ::dlerror()};
  return std::unique_ptr<ext::Extension>{
      reinterpret_cast<ext::Extension* (*)(ext::Host&)>(factory)(host)};
}

}  // namespace troupe::hosting
