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

bool holds_password(std::string_view after_scheme) {
  const auto at = after_scheme.find_first_of("@/");
  const bool has_user = at != std::string_view::npos && after_scheme[at] == '@';
  return (has_user && after_scheme.find(':') < at) ||
         after_scheme.find("password=") != std::string_view::npos;
}

}  // namespace

std::optional<std::string> hide_urls_in_arguments() {
  const char* const listing = "/proc/self/cmdline";
  if (::access(listing, R_OK) != 0) return std::nullopt;
  bool has_shown_password = false;
  // The kernel lists them from where it has put them: one after another, from the program's name.
  const char* const end = program_invocation_name + read_file(listing).size();
  for (char* word = program_invocation_name; word < end;) {
    const std::string_view text{word};
    const auto shown = std::min(end_of_scheme(text), text.size());
    has_shown_password = has_shown_password || holds_password(text.substr(shown));
    std::fill(word + shown, word + text.size(), '*');
    word += text.size() + 1;
  }
  if (!has_shown_password) return std::nullopt;
  return "for an instant, other users could read the store's password in the list of processes; "
         "keep it in ~/.pgpass, or in a file that the URL names with ?passfile=FILE";
}

std::string cut_at_url(const std::string& text) {
  const auto end = end_of_scheme(text);
  return end == std::string::npos ? text : text.substr(0, end) + "...";
}

}  // namespace troupe
