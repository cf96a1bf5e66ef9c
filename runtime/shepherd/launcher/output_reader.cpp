#include "runtime/shepherd/launcher/output_reader.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "protocol/records/codec.hpp"
#include "runtime/shepherd/launcher/file_reader.hpp"
#include "runtime/shepherd/launcher/folder_reader.hpp"

namespace troupe::shepherd {
namespace {

constexpr std::chrono::seconds patience{3};

Result<OutputChunk> read_chunk(const std::string& path, const OutputQuery& query) {
  struct stat info {};
  if (::stat(path.c_str(), &info) != 0) return read_refusal_for_errno(path);
  if (S_ISCHR(info.st_mode)) return OutputChunk{};  // Such as /dev/null.
  return read_plain_file(path, info, path, query);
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
    return read_refusal(RefusalKind::forbidden, query.path, error.what());
  }
  return read_chunk(query.path, query);
}

}  // namespace

void read_output(const OutputQuery& query, const Spool& spool, Errands& errands, GroupCache& groups,
                 const std::function<void(Result<OutputChunk>)>& answer) {
  if (query.path.empty() && !query.in_folder) return answer(read_kept(query, spool));
  const auto known_groups = groups.find(query.owner);
  const auto& path = query.in_folder ? query.in_folder->path : query.path;
  const auto read = [&] {
    return encode(query.in_folder ? read_in_folder(query, spool, known_groups)
                                  : read_as_owner(query, known_groups));
  };
  const auto pass_on = [answer, path](const std::optional<std::string>& result) {
    answer(result ? decode<Result<OutputChunk>>(*result)
                  : read_refusal(RefusalKind::unavailable, path, "its file system did not answer"));
  };
  try {
    errands.start(read, patience, pass_on);
  } catch (const std::runtime_error& error) {
    answer(read_refusal(RefusalKind::unavailable, path, error.what()));
  }
}

}  // namespace troupe::shepherd
