#include "protocol/records/cluster_config.hpp"

#include <boost/crc.hpp>
#include <cstdio>

#include "protocol/records/codec.hpp"

namespace troupe {

std::string hash_of(const ClusterConfig& config) {
  const auto bytes = encode(config);
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  std::array<char, 9> digits{};
  std::snprintf(digits.data(), digits.size(), "%08x", crc.checksum());
  return digits.data();
}

}  // namespace troupe
