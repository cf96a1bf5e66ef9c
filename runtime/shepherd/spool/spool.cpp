#include "runtime/shepherd/spool/spool.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <map>
#include <set>
#include <stdexcept>

#include "protocol/records/text.hpp"
#include "runtime/shepherd/system/descriptors.hpp"
#include "runtime/shepherd/system/file_lock.hpp"
#include "runtime/shepherd/system/processes.hpp"
#include "runtime/shepherd/system/words.hpp"

namespace troupe::shepherd {
namespace {

using namespace std::chrono_literals;

constexpr auto predecessor_patience = 2s;
constexpr auto lock_patience = 10s;
constexpr auto output_lifetime = 24h;
constexpr uint64_t most_output_bytes = uint64_t{1} << 30;
/// A stream that was in use more recently may have a reader who is still catching up.
constexpr auto reader_absence = 10s;
constexpr const char* spare_prefix = "spare-";

void create_folder(const std::string& path, mode_t mode) {
  if (::mkdir(path.c_str(), mode) == 0) {
    ::chmod(path.c_str(), mode);  // Whatever the umask.
  } else if (errno != EEXIST) {
    throw_errno("cannot create " + path);
  }
}

Fd take_lock(const std::string& path) {
  Fd file{::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
  if (!file) throw_errno("cannot open " + path);
  const auto began = Clock::now();
  while (!try_lock(file) || !try_inheritable_lock(file)) {
    const auto now = Clock::now();
    if (now > began + lock_patience) throw std::runtime_error{"another process holds " + path};
    if (now > began + predecessor_patience) send_signal(lock_holder(file), SIGKILL);
    poll_until({}, now + 2ms);
  }
  return file;
}

/// The id is a link's target, which appears whole or not at all and needs no free block.
std::string read_or_create_id(const std::string& link) {
  if (::symlink(random_name().c_str(), link.c_str()) != 0 && errno != EEXIST) {
    throw_errno("cannot create " + link);
  }
  std::array<char, 64> id{};
  if (::readlink(link.c_str(), id.data(), id.size() - 1) < 0) throw_errno("cannot read " + link);
  return id.data();
}

}  // namespace

std::string step_name(const StepId& step) {
  return to_text(step.attempt) + '.' + std::to_string(step.number);
}

std::optional<StepId> parse_step_name(std::string_view name) {
  const auto parts = split(name, '.');
  if (parts.size() != 3) return std::nullopt;
  const auto job = parse_number<JobId>(parts[0]);
  const auto attempt = parse_number<uint32_t>(parts[1]);
  const auto step = parse_number<uint32_t>(parts[2]);
  if (!job || !attempt || !step) return std::nullopt;
  return StepId{{*job, *attempt}, *step};
}

void Spool::create_folders(const std::string& path) {
  // Other users may pass through to their own scripts and folders, and see nothing else.
  const mode_t passable = ::geteuid() == 0 ? 0711 : 0700;
  create_folder(path.substr(0, path.rfind('/')), passable);
  create_folder(path, passable);
  create_folder(path + "/scripts", passable);
  create_folder(path + "/groups", passable);
  create_folder(path + "/steps", 0700);
  create_folder(path + "/runners", 0700);
  create_folder(path + "/output", 0700);
}

Spool::Spool(std::string path)
    : path_{std::move(path)},
      lock_{take_lock(path_ + "/lock")},
      id_{read_or_create_id(path_ + "/id")},
      boot_id_{read_file("/proc/sys/kernel/random/boot_id", 36)} {}

std::vector<StepId> Spool::steps() const {
  std::vector<StepId> steps;
  for (const auto& name : names_in(path_ + "/steps")) {
    if (const auto step = parse_step_name(name)) steps.push_back(*step);
  }
  return steps;
}

std::string Spool::step_file(const StepId& step) const {
  return path_ + "/steps/" + step_name(step);
}

std::string Spool::script_file(const StepId& step) const {
  return path_ + "/scripts/" + step_name(step);
}

std::string Spool::spare_script_file(const std::string& name) const {
  return path_ + "/scripts/" + spare_prefix + name;
}

void Spool::remove_spare_scripts() const {
  const auto folder = path_ + "/scripts/";
  for (const auto& name : names_in(folder)) {
    if (name.starts_with(spare_prefix)) ::unlink((folder + name).c_str());
  }
}

StreamFiles Spool::output_files(const StepId& step, OutputStream stream) const {
  return StreamFiles{(output_folder() + step_name(step) + '.').append(name_of(stream))};
}

void Spool::purge_output() const {
  const auto folder = output_folder();
  std::set<std::string> names;
  for (auto& name : names_in(folder)) {
    constexpr auto suffix = StreamFiles::folder_suffix;
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
    names.insert(std::move(name));
  }
  uint64_t total = 0;
  std::multimap<Instant, std::pair<StreamFiles, uint64_t>> finished;
  for (const auto& name : names) {
    const StreamFiles files{folder + name};
    const auto bytes = files.disk_bytes();
    total += bytes;
    const auto step = parse_step_name(std::string_view{name}.substr(0, name.rfind('.')));
    if (step && ::access(step_file(*step).c_str(), F_OK) != 0) {
      finished.emplace(files.last_use(), std::pair{files, bytes});
    }
  }
  for (const auto& [last_use, stream] : finished) {
    const auto age = wall_clock() - last_use;
    const bool must_go = age > output_lifetime || total > most_output_bytes ||
                         (age > reader_absence && DiskRoom::at(folder).is_short());
    if (!must_go) return;
    stream.first.remove();
    total -= stream.second;
  }
}

}  // namespace troupe::shepherd
