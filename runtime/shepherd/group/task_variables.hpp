#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/records/task_plan.hpp"

namespace troupe::shepherd {

/// What a task's texts can refer to: its variables, and then its node's attributes.
class TaskVariables {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  /// `entries` are NAME=value, each ended by a NUL.
  TaskVariables(std::string_view entries, Values of_node);

  /// Throws if no environment could hold it.
  void set(const std::string& name, std::string value);
  /// Interpolates their names and values. Those named NOMAD_* go first, for the others to use.
  void add_planned(const Values& planned);

  const std::string* find(std::string_view name) const;
  /// With each known ${NAME} replaced. What is put in is not looked at again.
  std::string interpolated(std::string_view text) const;
  /// Throws if a variable that is required has no value.
  std::string rendered(const std::vector<TextPiece>& pieces) const;

  const Values& all() const { return variables_; }

 private:
  Values variables_;
  Values of_node_;
};

}  // namespace troupe::shepherd
