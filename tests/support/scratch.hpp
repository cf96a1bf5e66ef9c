#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace troupe::test {

/// A temporary folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  std::filesystem::path write(std::string_view name, std::string_view text) const;
  /// Empty if the file is missing.
  std::string read(std::string_view name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace troupe::test
