#include "runtime/extensions/guest/memory.hpp"

#include <filesystem>

#include "protocol/records/codec.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::hosting {

Memory decode_memory(std::string_view bytes, const std::string& place) {
  try {
    return decode<Memory>(bytes);
  } catch (const DecodeError& error) {
    throw std::runtime_error{"its state in " + place + " is damaged: " + error.what()};
  }
}

std::string encode_memory(const Memory& memory) { return encode(memory); }

Memory read_memory_file(const std::string& path) {
  return std::filesystem::exists(path) ? decode_memory(read_file(path), path) : Memory{};
}

void write_memory_file(const std::string& path, const Memory& memory) {
  std::filesystem::create_directories(std::filesystem::path{path}.parent_path());
  if (!replace_file(path, encode(memory))) throw_errno("cannot write " + path);
}

}  // namespace troupe::hosting
