#include "runtime/store/engine/postgres/libpq.hpp"

#include <dlfcn.h>

#include "runtime/store/engine/storage.hpp"

namespace troupe::postgres {

void* libpq_function(const char* name) {
  void* library = ::dlopen("libpq.so.5", RTLD_LAZY);
  if (void* function = library != nullptr ? ::dlsym(library, name) : nullptr) return function;
  throw StoreError{std::string{"a PostgreSQL store needs libpq 14 or later (Debian's libpq5): "} +
                   ::dlerror()};
}

const Libpq& libpq() {
  static const Libpq functions;
  return functions;
}

}  // namespace troupe::postgres
