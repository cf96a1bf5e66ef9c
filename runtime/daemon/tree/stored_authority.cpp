#include "runtime/daemon/tree/stored_authority.hpp"

#include "protocol/records/codec.hpp"

namespace troupe {

std::shared_ptr<const link::Authority> stored_authority(Storage& storage, Instant now) {
  const std::string name = "authority";
  auto document = storage.documents(name).extract(name);
  const auto bytes = document ? document.mapped() : encode(link::AuthoritySecrets::generate(now));
  if (!document) {
    const auto result = storage.write_document(name, bytes);
    if (result.status != WriteStatus::written) {
      throw StoreError{"cannot store the cluster's certificate authority: " + result.cause};
    }
  }
  try {
    return std::make_shared<const link::Authority>(decode<link::AuthoritySecrets>(bytes));
  } catch (const std::runtime_error& error) {
    throw StoreError{"the certificate authority in the store is damaged (" +
                     std::string{error.what()} + "); restore the store from a backup"};
  }
}

}  // namespace troupe
