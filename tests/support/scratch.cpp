#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "runtime/posix/fd.hpp"

namespace troupe::test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "troupe-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw_errno("cannot create " + pattern);
  path_ = std::filesystem::canonical(pattern);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view text) const {
  std::ofstream{path_ / name, std::ios::binary} << text;
  return path_ / name;
}

std::string Scratch::read(std::string_view name) const {
  std::ostringstream text;
  text << std::ifstream{path_ / name, std::ios::binary}.rdbuf();
  return text.str();
}

}  // namespace troupe::test
