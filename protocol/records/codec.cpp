#include "protocol/records/codec.hpp"

#include <algorithm>

#define MSGPACK_NO_BOOST
#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

#include "protocol/records/limits.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

constexpr size_t first_bytes = 256;
constexpr size_t max_depth = 24;
/// Room for every other element of the largest array, each as a run of its own.
constexpr size_t max_list_size = size_t{1} << 21;
static_assert(max_list_size > limits::array_elements / 2);
constexpr size_t max_map_size = size_t{1} << 16;

class MsgpackWriter final : public Writer {
 public:
  MsgpackWriter(Omits omits, detail::Keys keys) : Writer{omits}, keys_{keys} {}

  std::string take() {
    sink_.bytes.resize(sink_.used);
    return std::move(sink_.bytes);
  }

  void null() override { packer_.pack_nil(); }
  void boolean(bool value) override { value ? packer_.pack_true() : packer_.pack_false(); }
  void integer(int64_t value) override { packer_.pack_int64(value); }
  void natural(uint64_t value) override { packer_.pack_uint64(value); }
  void real(double value) override { packer_.pack_double(value); }
  void text(std::string_view value) override {
    const auto size = static_cast<uint32_t>(value.size());
    packer_.pack_str(size).pack_str_body(value.data(), size);
  }
  void instant(Instant value) override { duration(value.time_since_epoch()); }
  void duration(Duration value) override { integer(value.count()); }
  void begin_list(size_t size) override { packer_.pack_array(static_cast<uint32_t>(size)); }
  void begin_map(size_t size) override { packer_.pack_map(static_cast<uint32_t>(size)); }
  void key(std::string_view name) override { text(name); }
  void field(size_t index, std::string_view name) override {
    keys_ == detail::Keys::numbers ? natural(index) : text(name);
  }
  void end() override {}

 private:
  /// Most writes are of a byte or two, for which appending to a string is slow.
  struct Sink {
    std::string bytes;
    size_t used = 0;

    [[gnu::always_inline]] void write(const char* data, size_t size) {
      if (bytes.size() - used < size) grow_by(size);
      std::copy_n(data, size, bytes.data() + used);
      used += size;
    }
    [[gnu::noinline]] void grow_by(size_t size) {
      bytes.resize(used + size + std::max(used, first_bytes));
    }
  };
  detail::Keys keys_;
  Sink sink_;
  msgpack::packer<Sink> packer_{sink_};
};

const msgpack::object& object_at(const void* object) {
  return *static_cast<const msgpack::object*>(object);
}

[[noreturn, gnu::cold]] void fail_to_find(const char* expected) {
  throw DecodeError{std::string{"expected "} + expected};
}

const msgpack::object::union_type& expect(const void* object, msgpack::type::object_type type,
                                          const char* name) {
  if (object_at(object).type != type) fail_to_find(name);
  return object_at(object).via;
}

/// Fields mostly come in order, so the search begins at the `likely` one.
size_t place_among(std::span<const std::string_view> names, std::string_view name, size_t likely) {
  auto found = std::ranges::find(names.subspan(likely), name);
  if (found == names.end()) found = std::ranges::find(names, name);
  return found - names.begin();
}

bool refer_to_input(msgpack::type::object_type, size_t, void*) { return true; }

}  // namespace

bool Packed::is_null() const { return object_at(object_).is_nil(); }
bool Packed::is_text() const { return object_at(object_).type == msgpack::type::STR; }
bool Packed::is_map() const { return object_at(object_).type == msgpack::type::MAP; }
bool Packed::is_integer() const {
  const auto type = object_at(object_).type;
  return type == msgpack::type::POSITIVE_INTEGER || type == msgpack::type::NEGATIVE_INTEGER;
}

bool Packed::boolean() const {
  return expect(object_, msgpack::type::BOOLEAN, "true or false").boolean;
}

int64_t Packed::integer() const {
  const auto& object = object_at(object_);
  if (object.type == msgpack::type::NEGATIVE_INTEGER) return object.via.i64;
  return detail::narrowed<int64_t>(natural());
}

uint64_t Packed::natural() const {
  return expect(object_, msgpack::type::POSITIVE_INTEGER, "a whole number").u64;
}

double Packed::real() const {
  // msgpack packs a whole double as an integer.
  if (is_integer()) return static_cast<double>(integer());
  return expect(object_, msgpack::type::FLOAT64, "a number").f64;
}

std::string_view Packed::text() const {
  const auto& text = expect(object_, msgpack::type::STR, "text").str;
  return {text.ptr, text.size};
}

size_t Packed::list_size() const {
  return expect(object_, msgpack::type::ARRAY, "a list").array.size;
}

Packed Packed::item(size_t index) const { return Packed{&object_at(object_).via.array.ptr[index]}; }

size_t Packed::map_size() const { return expect(object_, msgpack::type::MAP, "a map").map.size; }

std::pair<Packed, Packed> Packed::any_entry(size_t index) const {
  const auto& entry = object_at(object_).via.map.ptr[index];
  return {Packed{&entry.key}, Packed{&entry.val}};
}

std::pair<std::string_view, Packed> Packed::entry(size_t index) const {
  const auto [key, value] = any_entry(index);
  return {key.text(), value};
}

namespace detail {

std::string pack(Writer::Omits omits, Keys keys, const std::function<void(Writer&)>& write) {
  MsgpackWriter out{omits, keys};
  write(out);
  return out.take();
}

// Flattened, since the parser makes several calls for each value.
[[gnu::flatten]] void unpack(std::string_view bytes, const std::function<void(Packed)>& read) {
  // Without limits, a five-byte header could ask for 128 GiB.
  const size_t size = bytes.size();
  const msgpack::unpack_limit limit{
      std::min(size, max_list_size), std::min(size, max_map_size), size, size, 0, max_depth};
  msgpack::zone zone;
  msgpack::object root;
  size_t used = 0;
  try {
    root = msgpack::unpack(zone, bytes.data(), size, used, refer_to_input, nullptr, limit);
  } catch (const msgpack::unpack_error& error) {
    fail_decoding("malformed msgpack", error.what());
  }
  if (used != size) throw DecodeError{"bytes follow the end of the msgpack value"};
  read(Packed{&root});
}

void fail_decoding(std::string_view problem, std::string_view subject) {
  throw DecodeError{std::string{problem} + " '" + printable(subject.substr(0, 64)) + "'"};
}

void fail_in_field(std::string_view name, const DecodeError& cause) {
  throw DecodeError{std::string{name} + ": " + cause.what()};
}

void find_fields(Packed map, std::span<const std::string_view> names, Packed* values) {
  size_t next = 0;
  for (size_t i = 0, size = map.map_size(); i < size; ++i) {
    const auto [key, value] = map.any_entry(i);
    const size_t field = key.is_integer() ? key.natural() : place_among(names, key.text(), next);
    if (field >= names.size()) continue;
    values[field] = value;
    next = field + 1;
  }
}

}  // namespace detail
}  // namespace troupe
