#include "protocol/records/frame.hpp"

#include <boost/endian/conversion.hpp>

#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

std::string framed(uint64_t request_id, const std::string& body) {
  const auto size = static_cast<uint32_t>(body.size());
  return FrameHeader{.body_bytes = size, .request_id = request_id}.bytes() + body;
}

}  // namespace

FrameHeader FrameHeader::parse(std::string_view bytes) {
  const auto* at = reinterpret_cast<const unsigned char*>(bytes.data());
  return {boost::endian::load_big_u32(at), boost::endian::load_big_u32(at + 4),
          boost::endian::load_big_u64(at + 8)};
}

std::string FrameHeader::bytes() const {
  std::string bytes(size, '\0');
  auto* at = reinterpret_cast<unsigned char*>(bytes.data());
  boost::endian::store_big_u32(at, body_bytes);
  boost::endian::store_big_u32(at + 4, version);
  boost::endian::store_big_u64(at + 8, request_id);
  return bytes;
}

std::string request_frame(uint64_t request_id, const api::Request& request) {
  return framed(request_id, encode_briefly(request));
}

std::string response_frame(uint64_t request_id, const api::Response& response) {
  return framed(request_id, encode_briefly(response));
}

api::Request parse_request(std::string_view body) { return decode<api::Request>(body); }
api::Response parse_response(std::string_view body) { return decode<api::Response>(body); }

}  // namespace troupe
