#include "runtime/store/actor/startup_config.hpp"

#include "protocol/records/codec.hpp"

namespace troupe {
namespace {

/// What --config gave at the last start.
constexpr std::string_view file_document = "file-config";

std::optional<std::string> document_named(std::string_view name, StorageReader& storage) {
  auto entry = storage.documents(name).extract(std::string{name});
  return entry ? std::optional{std::move(entry.mapped())} : std::nullopt;
}

std::optional<ClusterConfig> config_in(const std::optional<std::string>& document) {
  try {
    return document ? std::optional{decode<ClusterConfig>(*document)} : std::nullopt;
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

void put_in_force(const ClusterConfig& from_file, Storage& storage) {
  // In this order, so that the file still counts as new at the next start if either write fails.
  const auto bytes = encode(from_file);
  if (storage.write_document(config_document, bytes).status != WriteStatus::written) return;
  storage.write_document(file_document, bytes);
}

}  // namespace

ClusterConfig config_at_start(Storage& storage, const std::optional<ClusterConfig>& from_file) {
  const auto stored = document_named(config_document, storage);
  const auto in_force = config_in(stored);
  // Decoded before it is compared, or a key that a later version adds would make the file new.
  const auto last_file = config_in(document_named(file_document, storage));

  if (from_file) {
    if (in_force && last_file && encode(*last_file) == encode(*from_file)) return *in_force;
    put_in_force(*from_file, storage);
    return *from_file;
  }
  if (stored && !in_force) {
    throw StoreError{"the stored configuration is damaged; start with --config FILE to replace it"};
  }
  if (last_file) storage.write_document(file_document, std::nullopt);
  return in_force.value_or(ClusterConfig{});
}

std::optional<ClusterConfig> config_in_force(StorageReader& storage) {
  return config_in(document_named(config_document, storage));
}

bool would_replace_config(StorageReader& storage, const ClusterConfig& from_file) {
  const auto differs = [&](std::string_view document) {
    const auto config = config_in(document_named(document, storage));
    return !config || encode(*config) != encode(from_file);
  };
  return differs(config_document) && differs(file_document);
}

}  // namespace troupe
