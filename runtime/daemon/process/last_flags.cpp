#include "runtime/daemon/process/last_flags.hpp"

#include <unistd.h>

#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

constexpr size_t max_file_bytes = size_t{1} << 20;

/// A home without the file remembers the defaults.
std::string remembered(const Home& home) {
  const auto path = home.flags_file();
  if (::access(path.c_str(), F_OK) != 0) return encode(Flags{});
  return read_file(path, max_file_bytes);
}

}  // namespace

Flags last_flags(const Home& home) {
  try {
    return decode<Flags>(remembered(home));
  } catch (const DecodeError& error) {
    throw std::runtime_error{"cannot read the last flags from " + home.flags_file() + " (" +
                             error.what() + "); give the flags again, or remove that file"};
  }
}

void remember_flags(const Flags& flags, const Home& home) {
  const auto bytes = encode(flags);
  if (bytes == remembered(home)) return;
  const auto path = home.flags_file();
  if (!replace_file(path, bytes)) throw_errno("cannot keep the flags in " + path);
}

}  // namespace troupe
