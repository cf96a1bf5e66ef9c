// An allocation's files and logs, which its node reads with its owner's rights.

#include <sys/stat.h>

#include "config/nomad/base64.hpp"
#include "protocol/records/text.hpp"
#include "runtime/nomad/api/routes.hpp"

namespace troupe::nomad::routes {
namespace {

using namespace std::chrono_literals;

constexpr uint32_t frame_bytes = 256 << 10;

class Folder {
 public:
  explicit Folder(Visit& visit) : visit_{visit}, allocation_{allocation_in_path(visit)} {}

  const Allocation& allocation() const { return allocation_; }
  std::vector<FileEntry> list(const std::string& path) const {
    return ask({path, FileAspect::listing}).entries;
  }
  FileEntry entry(const std::string& path) const {
    return ask({path, FileAspect::entry}).entries.at(0);
  }
  std::string bytes(const std::string& path, uint64_t offset, uint64_t most = frame_bytes) const {
    return ask({path, FileAspect::bytes}, offset, std::min<uint64_t>(most, frame_bytes)).bytes;
  }
  bool has_ended() const {
    const auto job = visit_.gateway.call(api::AwaitJob{.job{allocation_.job->id}}).job;
    return job.attempts.at(allocation_.number - 1).outcome.has_value();
  }

 private:
  OutputChunk ask(FolderQuery query, uint64_t offset = 0, uint64_t most = 0) const {
    return visit_.gateway.call(api::ReadFolder{{allocation_.job->id, allocation_.number},
                                               std::move(query),
                                               offset,
                                               static_cast<uint32_t>(most)});
  }

  Visit& visit_;
  Allocation allocation_;
};

/// Sends a file's bytes as they come, in Nomad's frames or plain.
class FrameStream {
 public:
  FrameStream(Visit& visit, const Folder& folder)
      : exchange_{visit.exchange}, folder_{folder}, is_plain_{visit.flag("plain")} {
    exchange_.begin_stream({.content_type = is_plain_ ? "text/plain" : "application/json"});
  }

  /// From `offset` to the present end, where it leaves `offset`.
  void catch_up(const std::string& path, uint64_t& offset) {
    for (std::string bytes; !(bytes = folder_.bytes(path, offset)).empty(); idle_rounds_ = 0) {
      offset += bytes.size();
      exchange_.write(is_plain_ ? bytes
                                : text_of({{"Data", config::nomad::to_base64(bytes)},
                                           {"File", path},
                                           {"Offset", offset}}));
    }
  }

  /// Returns when there may be more. As under Nomad, the stream outlasts its allocation.
  void await_more() {
    while (has_ended_) idle(2s);
    has_ended_ = folder_.has_ended();
    if (!has_ended_) idle(backoff(25ms, idle_rounds_++, 400ms));
  }

 private:
  void idle(Duration length) {
    exchange_.pause(length);
    if ((silence_ += length) < 1s || is_plain_) return;
    silence_ = {};
    exchange_.write("{}");
  }

  http::Exchange& exchange_;
  const Folder& folder_;
  bool is_plain_;
  bool has_ended_ = false;
  unsigned idle_rounds_ = 0;
  Duration silence_{};
};

Json entry_view(const FileEntry& entry) {
  std::string mode{S_ISDIR(entry.mode)    ? 'd'
                   : S_ISLNK(entry.mode)  ? 'L'
                   : S_ISFIFO(entry.mode) ? 'p'
                                          : '-'};
  for (int bit = 8; bit >= 0; --bit) mode += (entry.mode >> bit & 1) != 0 ? "xwr"[bit % 3] : '-';
  return {{"Name", entry.name},
          {"IsDir", S_ISDIR(entry.mode)},
          {"Size", entry.bytes},
          {"FileMode", mode},
          {"ModTime", to_text(entry.modified_at)}};
}

std::string path_in(const Visit& visit, bool is_required) {
  const auto path = visit.parameter("path");
  if (path.empty() && is_required) throw Failure{400, "must provide a file name"};
  return path.empty() ? "/" : path;
}

/// Where to start among so many bytes.
uint64_t start_in(const Visit& visit, uint64_t size) {
  const auto origin = visit.parameter("origin");
  const auto offset = std::min(visit.number("offset"), size);
  if (origin.empty() || origin == "start") return offset;
  if (origin == "end") return size - offset;
  throw Failure{400, "origin must be start or end"};
}

/// The sizes of a stream's files, by their numbers.
std::map<uint64_t, uint64_t> rotations_of(const Folder& folder, const std::string& stem) {
  std::map<uint64_t, uint64_t> sizes;
  for (const auto& entry : folder.list("alloc/logs")) {
    const auto number = entry.name.starts_with(stem)
                            ? parse_number<uint64_t>(entry.name.substr(stem.size()))
                            : std::nullopt;
    if (number) sizes[*number] = entry.bytes;
  }
  return sizes;
}

/// `job run` returns once the job is placed, where Nomad's takes until its tasks have started.
void await_start(Visit& visit) {
  const auto task = visit.parameter("task");
  const auto has_logs = [&](const TaskReport& it) {
    return it.name == task && it.started_at.has_value();
  };
  for (unsigned tries = 0; tries < 12; ++tries) {
    const auto allocation = allocation_in_path(visit);
    const auto& attempt = allocation.attempt();
    if (attempt.outcome || std::ranges::any_of(attempt.tasks, has_logs)) return;
    visit.exchange.pause(backoff(10ms, tries, 200ms));
  }
}

std::string log_stem(const Visit& visit, const Folder& folder) {
  const auto task = visit.parameter("task");
  const auto type = visit.parameter("type");
  if (task.empty()) throw Failure{400, "must provide task name"};
  if (type != "stdout" && type != "stderr")
    throw Failure{400, "must provide log type (stdout/stderr)"};
  const auto& reports = folder.allocation().attempt().tasks;
  if (!reports.empty() && std::ranges::count(reports, task, &TaskReport::name) == 0) {
    throw Failure{400, "unknown task name " + config::in_quotes(task)};
  }
  return task + '.' + type + '.';
}

}  // namespace

void list_folder(Visit& visit) {
  auto entries = Json::array();
  for (const auto& entry : Folder{visit}.list(path_in(visit, false)))
    entries.push_back(entry_view(entry));
  visit.answer(entries);
}

void stat_file(Visit& visit) {
  visit.answer(entry_view(Folder{visit}.entry(path_in(visit, true))));
}

void read_file(Visit& visit) {
  const Folder folder{visit};
  const auto path = path_in(visit, true);
  auto offset = visit.number("offset");
  auto left = visit.parameter("limit") == "-1" ? 0 : visit.number("limit");
  if (left == 0) left = UINT64_MAX;
  auto bytes = folder.bytes(path, offset, left);
  visit.exchange.begin_stream({.content_type = "text/plain"});
  while (!bytes.empty()) {
    visit.exchange.write(bytes);
    bytes = folder.bytes(path, offset += bytes.size(), left -= bytes.size());
  }
}

void stream_file(Visit& visit) {
  const Folder folder{visit};
  const auto path = path_in(visit, true);
  const bool follows = visit.parameter("follow").empty() || visit.flag("follow");
  auto offset = start_in(visit, folder.entry(path).bytes);
  folder.bytes(path, 0, 1);  // So that a refusal comes before the stream begins.
  FrameStream stream{visit, folder};
  while (true) {
    stream.catch_up(path, offset);
    if (!follows) return;
    stream.await_more();
    if (folder.entry(path).bytes < offset) offset = 0;
  }
}

void logs(Visit& visit) {
  await_start(visit);
  const Folder folder{visit};
  const auto stem = log_stem(visit, folder);
  const bool follows = visit.flag("follow");
  auto sizes = rotations_of(folder, stem);
  if (sizes.empty()) throw Failure{404, "the task has not started yet, or keeps no logs"};
  uint64_t total = 0;
  for (const auto& entry : sizes) total += entry.second;
  auto offset = start_in(visit, total);
  auto file = sizes.begin();
  for (; offset > file->second; ++file) offset -= file->second;

  FrameStream stream{visit, folder};
  for (auto number = file->first;;) {
    // A file is whole once a later one has been seen.
    const auto later = sizes.upper_bound(number);
    try {
      stream.catch_up("alloc/logs/" + stem + std::to_string(number), offset);
    } catch (const Failure& failure) {
      if (failure.kind != RefusalKind::not_found) throw;  // Else it has been rotated away.
    }
    if (later != sizes.end()) {
      number = later->first;
      offset = 0;
      continue;
    }
    if (!follows) return;
    stream.await_more();
    sizes = rotations_of(folder, stem);
  }
}

}  // namespace troupe::nomad::routes
