#pragma once

// Frames on the Unix socket: a 16-byte big-endian header, then one msgpack value. Requests may be
// pipelined, and their responses come in any order.

#include "protocol/records/api.hpp"
#include "protocol/records/version.hpp"

namespace troupe {

struct FrameHeader {
  static constexpr size_t size = 16;

  uint32_t body_bytes = 0;
  uint32_t version = protocol_version;
  uint64_t request_id = 0;  ///< 0 in a refusal of the whole connection.

  /// `bytes` holds at least `size` bytes.
  static FrameHeader parse(std::string_view bytes);
  std::string bytes() const;
};

std::string request_frame(uint64_t request_id, const api::Request& request);
std::string response_frame(uint64_t request_id, const api::Response& response);

/// Both throw DecodeError.
api::Request parse_request(std::string_view body);
api::Response parse_response(std::string_view body);

}  // namespace troupe
