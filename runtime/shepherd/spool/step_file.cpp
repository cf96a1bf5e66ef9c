#include "runtime/shepherd/spool/step_file.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "protocol/records/codec.hpp"
#include "runtime/shepherd/system/file_lock.hpp"

namespace troupe::shepherd {
namespace {

struct Slot {
  off_t offset;
  size_t capacity;
};

constexpr Slot claim_slot{0, 1024};
constexpr Slot orders_slot{1024, 2048};
/// It runs to the end of the file.
constexpr Slot status_slot{3072, size_t{64} << 10};
/// Two details, the stuck processes and the fields of fixed size.
constexpr size_t status_bytes = 2 * max_detail_bytes + max_stuck_named * 128 + 512;

struct SlotHeader {
  uint32_t format = 0;  ///< Zero while the slot is unwritten.
  uint32_t body_bytes = 0;
  uint32_t checksum = 0;
};

/// FNV-1a.
uint32_t checksum_of(std::string_view bytes) {
  uint32_t sum = 2166136261U;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 16777619U;
  return sum;
}

std::string sealed(Slot slot, const std::string& body) {
  const SlotHeader header{spool_format, static_cast<uint32_t>(body.size()), checksum_of(body)};
  auto bytes = std::string{reinterpret_cast<const char*>(&header), sizeof header} + body;
  if (bytes.size() > slot.capacity) throw std::length_error{"a record is too long for the spool"};
  return bytes;
}

void write_at(const Fd& file, off_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::pwrite(file.get(), bytes.data(), bytes.size(), offset);
    if (count < 0) throw_errno("cannot write to the spool");
    bytes.remove_prefix(count);
    offset += count;
  }
}

SlotHeader read_header(const Fd& file, Slot slot) {
  SlotHeader header;
  const auto count = ::pread(file.get(), &header, sizeof header, slot.offset);
  return count == sizeof header ? header : SlotHeader{};
}

std::optional<std::string> read_body(const Fd& file, Slot slot) {
  // A read that overlaps a write may see a part of it.
  for (int tries = 0; tries < 8; ++tries, ::sched_yield()) {
    const auto header = read_header(file, slot);
    if (header.format != spool_format || header.body_bytes > slot.capacity) return std::nullopt;
    std::string body(header.body_bytes, '\0');
    const auto count = ::pread(file.get(), body.data(), body.size(), slot.offset + sizeof header);
    if (count == std::ssize(body) && checksum_of(body) == header.checksum) return body;
  }
  return std::nullopt;
}

template <class T>
std::optional<T> read_slot(const Fd& file, Slot slot) {
  try {
    const auto body = read_body(file, slot);
    return body ? std::optional{decode<T>(*body)} : std::nullopt;
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

template <class T>
void write_slot(const Fd& file, Slot slot, const T& record) {
  write_at(file, slot.offset, sealed(slot, encode(record)));
}

}  // namespace

StepFile StepFile::create(const std::string& path, const Claim& claim, size_t path_bytes) {
  auto content = sealed(claim_slot, encode(claim));
  content.resize(status_slot.offset + status_bytes + path_bytes);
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
  const auto format = read_header(file_, claim_slot).format;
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
