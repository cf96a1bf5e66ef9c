#include "runtime/shepherd/launcher/file_reader.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::shepherd {

Refusal read_refusal(RefusalKind kind, const std::string& shown, const std::string& cause) {
  return {kind, "cannot read " + printable(shown) + ": " + cause};
}

Refusal read_refusal_for_errno(const std::string& shown) {
  const int error = errno;
  const auto kind = error == ENOENT   ? RefusalKind::not_found
                    : error == EACCES ? RefusalKind::forbidden
                                      : RefusalKind::invalid;
  return read_refusal(kind, shown, std::strerror(error));
}

Result<OutputChunk> read_plain_file(const std::string& path, const struct stat& info,
                                    const std::string& shown, const OutputQuery& query) {
  if (!S_ISREG(info.st_mode)) {
    return read_refusal(RefusalKind::invalid, shown, "it is not a plain file");
  }
  const Fd file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
  if (!file) return read_refusal_for_errno(shown);

  const auto size = static_cast<uint64_t>(info.st_size);
  if (query.offset >= size) return OutputChunk{};
  std::string bytes(
      std::min<uint64_t>({size - query.offset, query.max_bytes, limits::output_chunk_bytes}), '\0');
  const auto count = ::pread(file.get(), bytes.data(), bytes.size(), query.offset);
  if (count < 0) return read_refusal_for_errno(shown);
  bytes.resize(count);
  return OutputChunk{std::move(bytes)};
}

}  // namespace troupe::shepherd
