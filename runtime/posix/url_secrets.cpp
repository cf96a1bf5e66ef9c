#include "runtime/posix/url_secrets.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "runtime/posix/fd.hpp"

namespace troupe {
namespace {

size_t end_of_scheme(std::string_view text) {
  constexpr std::string_view mark = "://";
  const auto place = text.find(mark, text.find("postgres"));
  return place == std::string_view::npos ? place : place + mark.size();
}

}  // namespace

void hide_urls_in_arguments() {
  const char* const listing = "/proc/self/cmdline";
  if (::access(listing, R_OK) != 0) return;
  // The kernel lists them from where it has put them: one after another, from the program's name.
  const char* const end = program_invocation_name + read_file(listing).size();
  for (char* word = program_invocation_name; word < end;) {
    const std::string_view text{word};
    std::fill(word + std::min(end_of_scheme(text), text.size()), word + text.size(), '*');
    word += text.size() + 1;
  }
}

std::string cut_at_url(const std::string& text) {
  const auto end = end_of_scheme(text);
  return end == std::string::npos ? text : text.substr(0, end) + "...";
}

}  // namespace troupe
