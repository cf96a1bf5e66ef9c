#include "runtime/gateway/socket/request_weight.hpp"

#define MSGPACK_NO_BOOST
#include <msgpack/null_visitor.hpp>
#include <msgpack/object.hpp>
#include <msgpack/unpack.hpp>
#include <string>

namespace troupe {
namespace {

constexpr size_t bytes_per_value = sizeof(std::string);
constexpr size_t bytes_per_record = 256;

/// Counts what the headers claim, since decoding allocates on their word.
struct RequestScale : msgpack::null_visitor {
  size_t values = 0;
  size_t records = 0;

  bool holds() const { return values <= most_request_values && records <= most_request_records; }

  bool start_array(uint32_t size) {
    values += size;
    return holds();
  }

  bool start_map(uint32_t size) {
    values += size_t{2} * size;
    ++records;
    return holds();
  }
};

}  // namespace

std::optional<size_t> weight_of_request(std::string_view body) {
  RequestScale scale;
  msgpack::parse(body.data(), body.size(), scale);
  if (!scale.holds()) return std::nullopt;
  return body.size() + scale.values * bytes_per_value + scale.records * bytes_per_record;
}

}  // namespace troupe
