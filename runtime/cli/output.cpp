#include "runtime/cli/output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "protocol/records/text.hpp"
#include "runtime/cli/views/table.hpp"
#include "runtime/posix/fd.hpp"

namespace troupe::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

void write_to_stderr(std::string_view text) {
  // There is nowhere left to report a failure.
  std::ignore = write_all(STDERR_FILENO, text);
}

bool starts_with_file_and_line(std::string_view message) {
  const auto place = message.substr(0, message.find(": "));
  const auto colon = place.rfind(':');
  return place.size() < message.size() && !place.starts_with("--") && colon != place.npos &&
         parse_number<unsigned>(place.substr(colon + 1));
}

void report(std::string_view prefix, std::string_view message) {
  if (starts_with_file_and_line(message)) prefix = "";
  write_to_stderr(std::string{prefix} + printable(message) + '\n');
}

bool stderr_can_redraw() {
  const char* terminal = std::getenv("TERM");
  return (terminal == nullptr || std::string_view{terminal} != "dumb") &&
         ::isatty(STDERR_FILENO) != 0;
}

size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw_errno("cannot write to standard output");
}

void say(std::string_view message) { write_to_stderr("troupe: " + printable(message) + '\n'); }
void complain(std::string_view message) { report("troupe: ", message); }
void warn(std::string_view message) { report("troupe: warning: ", message); }

StatusLine::StatusLine() : visible_{stderr_can_redraw()} {}

void StatusLine::show(std::string_view text) {
  if (!visible_ || text == shown_) return;
  shown_ = text;
  // A line that wraps could not be erased.
  write_to_stderr(std::string{erase_line} + shortened(printable(text), terminal_columns() - 1));
}

void StatusLine::clear() {
  if (!shown_.empty()) write_to_stderr(erase_line);
  shown_.clear();
}

void StatusLine::remark(std::string message) {
  if (message == last_remark_) return;
  clear();
  say(message);
  last_remark_ = std::move(message);
}

}  // namespace troupe::cli
