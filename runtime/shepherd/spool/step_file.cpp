#include "runtime/shepherd/spool/step_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/shepherd/spool/slot.hpp"
#include "runtime/shepherd/system/file_lock.hpp"

namespace troupe::shepherd {
namespace {

constexpr Slot claim_slot{0, 1024};
constexpr Slot orders_slot{1024, 2048};
/// It runs to the end of the file.
constexpr Slot status_slot{3072, size_t{128} << 10};
/// Two details, the stuck processes and the fields of fixed size.
constexpr size_t status_bytes = 2 * max_detail_bytes + max_stuck_named * 128 + 640;

}  // namespace

StepFile StepFile::create(const std::string& path, const Claim& claim, size_t extra_bytes) {
  auto content = sealed(claim_slot, encode(claim));
  content.resize(status_slot.offset + status_bytes + extra_bytes);
  Fd file{::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file) throw_errno("cannot create " + path);
  if (!write_all(file.get(), content)) {
    const int cause = errno;
    ::unlink(path.c_str());
    errno = cause;
    throw_errno("cannot write " + path);
  }
  return StepFile{std::move(file)};
}

StepFile StepFile::open(const std::string& path) {
  Fd file{::open(path.c_str(), O_RDWR | O_CLOEXEC)};
  if (!file && errno != ENOENT) throw_errno("cannot open " + path);
  return StepFile{std::move(file)};
}

bool StepFile::has_known_format() const {
  // Whatever a crash of the machine left in an unsynced file is unlikely to look like a format.
  constexpr uint32_t highest_plausible = 255;
  const auto format = format_of(file_, claim_slot);
  return format <= spool_format || format > highest_plausible;
}

std::optional<Claim> StepFile::claim() const { return read_slot<Claim>(file_, claim_slot); }

Orders StepFile::orders() const { return read_slot<Orders>(file_, orders_slot).value_or(Orders{}); }

Status StepFile::status(const StepId& step) const {
  return read_slot<Status>(file_, status_slot)
      .value_or(Status{.report = {.step = step, .phase = StepPhase::launching}});
}

void StepFile::write(const Claim& claim) const { write_slot(file_, claim_slot, claim); }
void StepFile::write(const Orders& orders) const { write_slot(file_, orders_slot, orders); }
void StepFile::write(const Status& status) const { write_slot(file_, status_slot, status); }

void StepFile::keep() const {
  if (!try_lock(file_)) throw std::runtime_error{"another process keeps this step"};
}

bool StepFile::has_keeper() const { return is_locked(file_); }
Fd StepFile::keeper() const { return lock_holder(file_); }

}  // namespace troupe::shepherd
