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

Result<OutputChunk> read_segment(const StreamFiles& files, const OutputQuery& query) {
  const auto starts = files.starts();
  const auto next = std::ranges::upper_bound(starts, query.offset);
  if (next != starts.begin()) {
    const auto start = *std::prev(next);
    auto result = read_chunk(files.segment(start),
                             {.offset = query.offset - start, .max_bytes = query.max_bytes});
    const auto* chunk = std::get_if<OutputChunk>(&result);
    const bool has_nothing = chunk != nullptr
                                 ? chunk->bytes.empty()
                                 : std::get<Refusal>(result).kind == RefusalKind::not_found;
    if (!has_nothing || query.max_bytes == 0) return result;
  }
  return OutputChunk{.missing = next == starts.end() ? 0 : *next - query.offset};
}

Result<OutputChunk> read_kept(const OutputQuery& query, const Spool& spool) {
  const auto files = spool.output_files(query.step, query.stream);
  if (query.consumes && query.offset > 0) {
    files.release(query.offset,
                  DiskRoom::at(spool.output_folder()).is_short() ? 0 : lasting_segments);
  }
  auto result = read_segment(files, query);
  const auto* chunk = std::get_if<OutputChunk>(&result);
  if (chunk == nullptr) return result;
  if (query.consumes && !chunk->bytes.empty()) files.note_use();
  // A listing can miss one new segment and show the next. A second one cannot miss the same.
  if (chunk->missing > 0) return read_segment(files, query);
  return result;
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
