#include "runtime/daemon/tree/stored_authority.hpp"

#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

constexpr const char* authority_document = "authority";

}  // namespace

std::shared_ptr<const link::Authority> find_authority(StorageReader& storage) {
  const auto document = storage.documents(authority_document).extract(authority_document);
  if (!document) return nullptr;
  try {
    return std::make_shared<const link::Authority>(
        decode<link::AuthoritySecrets>(document.mapped()));
  } catch (const std::runtime_error& error) {
    throw StoreError{"the certificate authority in the store is damaged (" +
                     std::string{error.what()} + "); restore the store from a backup"};
  }
}

std::shared_ptr<const link::Authority> stored_authority(Storage& storage, Instant now) {
  if (auto authority = find_authority(storage)) return authority;
  const auto secrets = link::AuthoritySecrets::generate(now);
  const auto result = storage.write_document(authority_document, encode(secrets));
  if (result.status != WriteStatus::written) {
    throw StoreError{"cannot store the cluster's certificate authority: " + result.cause};
  }
  return std::make_shared<const link::Authority>(secrets);
}

}  // namespace troupe
