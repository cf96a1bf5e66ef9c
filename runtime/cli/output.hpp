#pragma once

// Results go to stdout; all that is said about them goes to stderr.

#include <string>
#include <string_view>

#include "protocol/records/json.hpp"

namespace troupe::cli {

/// Writes to stdout as it is. Throws if it cannot.
void print(std::string_view text);

template <class T>
void print_json(const T& value) {
  print(to_json(value) + '\n');
}

/// "troupe: MESSAGE" on stderr, made printable.
void say(std::string_view message);
/// The same, but a message that starts with "FILE:LINE:" stays so, for editors to follow.
void complain(std::string_view message);
void warn(std::string_view message);

/// A line of progress at the foot of a terminal. It shows nothing if stderr is no terminal.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine() { clear(); }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  bool is_visible() const { return visible_; }
  void show(std::string_view text);
  /// Call it before printing anything else.
  void clear();
  /// Says `message` on a line of its own, unless it has just done so.
  void remark(std::string message);

 private:
  bool visible_;
  std::string shown_;
  std::string last_remark_;
};

}  // namespace troupe::cli
