#include "runtime/shepherd/launcher/output_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "protocol/records/codec.hpp"
#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::chrono::seconds patience{3};

Refusal refusal(RefusalKind kind, const std::string& path, const std::string& cause) {
  return {kind, "cannot read " + printable(path) + ": " + cause};
}

Refusal refusal_for_errno(const std::string& path) {
  const int error = errno;
  const auto kind = error == ENOENT   ? RefusalKind::not_found
                    : error == EACCES ? RefusalKind::forbidden
                                      : RefusalKind::invalid;
  return refusal(kind, path, std::strerror(error));
}

Result<OutputChunk> read_chunk(const std::string& path, const OutputQuery& query) {
  // Looked at before it is opened, which would disturb the other end of a FIFO.
  struct stat info {};
  if (::stat(path.c_str(), &info) != 0) return refusal_for_errno(path);
  if (S_ISCHR(info.st_mode)) return OutputChunk{};  // Such as /dev/null.
  if (!S_ISREG(info.st_mode)) return refusal(RefusalKind::invalid, path, "it is not a plain file");
  const Fd file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
  if (!file) return refusal_for_errno(path);

  const auto size = static_cast<uint64_t>(info.st_size);
  if (query.offset >= size) return OutputChunk{};
  std::string bytes(
      std::min<uint64_t>({size - query.offset, query.max_bytes, limits::output_chunk_bytes}), '\0');
  const auto count = ::pread(file.get(), bytes.data(), bytes.size(), query.offset);
  if (count < 0) return refusal_for_errno(path);
  bytes.resize(count);
  return OutputChunk{std::move(bytes)};
}

Result<OutputChunk> read_kept(const OutputQuery& query, const Spool& spool) {
  const auto path = spool.output_file(query.step, query.stream);
  if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return OutputChunk{};
  return read_chunk(path, query);
}

Result<OutputChunk> read_as_owner(const OutputQuery& query, const std::optional<Groups>& groups) {
  try {
    become(query.owner, groups);
  } catch (const std::runtime_error& error) {
    return refusal(RefusalKind::forbidden, query.path, error.what());
  }
  return read_chunk(query.path, query);
}

}  // namespace

void read_output(const OutputQuery& query, const Spool& spool, Errands& errands, GroupCache& groups,
                 const std::function<void(Result<OutputChunk>)>& answer) {
  if (query.path.empty()) return answer(read_kept(query, spool));
  const auto known_groups = groups.find(query.owner);
  const auto pass_on = [answer, path = query.path](const std::optional<std::string>& result) {
    answer(result ? decode<Result<OutputChunk>>(*result)
                  : refusal(RefusalKind::unavailable, path, "its file system did not answer"));
  };
  try {
    errands.start([&] { return encode(read_as_owner(query, known_groups)); }, patience, pass_on);
  } catch (const std::runtime_error& error) {
    answer(refusal(RefusalKind::unavailable, query.path, error.what()));
  }
}

}  // namespace troupe::shepherd
