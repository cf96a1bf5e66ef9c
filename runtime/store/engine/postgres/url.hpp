#pragma once

#include <string>

namespace troupe::postgres {

/// A postgresql:// URL, as libpq reads it.
class Url {
 public:
  /// Throws StoreError, which repeats nothing of the text: any part of it may be the password.
  explicit Url(std::string text);

  /// For libpq alone.
  const std::string& secret_text() const { return text_; }
  /// For people: the user, hosts, ports and database.
  const std::string& name() const { return name_; }

 private:
  std::string text_;
  std::string name_;
};

}  // namespace troupe::postgres
