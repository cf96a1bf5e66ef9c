#pragma once

// JSON as Nomad's clients write it.

#include <nlohmann/json.hpp>

#include "config/diagnostic.hpp"
#include "protocol/records/time.hpp"

namespace troupe::config::nomad {

using Json = nlohmann::json;
using Table = std::map<std::string, std::string, std::less<>>;

inline constexpr int deepest_nesting = 64;

/// A text, parsed. It throws InputError, here and in all that reads it.
class Document {
 public:
  /// Messages start with "FILE:LINE: " unless `file` is empty.
  Document(std::string_view text, std::string file);

  const Json& root() const { return root_; }
  /// Of a path like "Job.TaskGroups[0].Name", or of the nearest one above it that was written.
  Place place_of(const std::string& path) const;

  Warnings warnings;

 private:
  std::string file_;
  std::map<std::string, size_t> lines_;  ///< By path, in lower case.
  Json root_;
};

/// An object that is being read. As in Nomad, names ignore case and null is as good as nothing.
/// Each value that is read, or else its default, is copied to `settled`.
class Fields {
 public:
  using Names = std::initializer_list<std::string_view>;

  Fields(Document& document, const Json* object, std::string path, Json& settled);

  /// Null if it is missing. It counts as read, but is not copied.
  const Json* find(std::string_view name);
  /// Whether it holds anything but zeros and empty values, which is how Go writes what is unset.
  bool says_anything(std::string_view name);

  std::string text(std::string_view name, const std::string& otherwise = "");
  std::string choice(std::string_view name, Names choices, const std::string& otherwise);
  int64_t number(std::string_view name, int64_t otherwise, int64_t least, int64_t most);
  bool flag(std::string_view name, bool otherwise = false);
  Duration duration(std::string_view name, Duration otherwise = {});
  std::vector<std::string> texts(std::string_view name, std::vector<std::string> otherwise = {});
  Table table(std::string_view name);
  /// One that is missing reads as empty.
  Fields object(std::string_view name);
  std::vector<Fields> list(std::string_view name);
  Json& settled() const { return *settled_; }

  [[noreturn]] void refuse(std::string_view name, std::string_view problem) const;
  void warn(std::string_view name, std::string_view remark) const;
  /// These two do nothing unless the field says anything.
  void refuse_any(std::string_view name, std::string_view problem);
  void warn_of_any(std::string_view name, std::string_view remark = "has no effect in Troupe");
  /// For those that the server sets, or that mean nothing to a batch job.
  void pass_over(Names names);
  /// The fields that say anything and have not been read.
  std::vector<std::string> unread() const;
  void warn_of_unread() const;

 private:
  std::string path_to(std::string_view name) const;
  std::string text_of(const Json& value, std::string_view name) const;

  Document* document_;
  const Json* object_;
  std::string path_;
  Json* settled_;
  std::vector<std::string> read_;  ///< In lower case.
};

}  // namespace troupe::config::nomad
