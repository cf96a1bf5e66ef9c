#include <set>

#include "runtime/nomad/api/views.hpp"

namespace troupe::nomad {
namespace {

const Json& member_of(const Json& value, const std::string& name) {
  static const Json nothing;
  return value.is_object() && value.contains(name) ? value.at(name) : nothing;
}

const char* change_between(const Json& before, const Json& after) {
  if (before == after) return "None";
  if (before.is_null()) return "Added";
  return after.is_null() ? "Deleted" : "Edited";
}

/// A list's items, by their names or else their places.
Json by_name(const Json& value) {
  if (!value.is_array()) return value;
  auto named = Json::object();
  for (const auto& item : value) {
    const auto& name = member_of(item, "Name");
    named[name.is_string() ? name.get<std::string>() : std::to_string(named.size())] = item;
  }
  return named;
}

std::set<std::string> names_in(const Json& before, const Json& after) {
  std::set<std::string> names;
  for (const auto* side : {&before, &after}) {
    for (auto it = side->begin(); side->is_object() && it != side->end(); ++it)
      names.insert(it.key());
  }
  return names;
}

std::string plain_text(const Json& value) {
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

/// Nomad shows a task's arguments as fields of its config, like args[0].
Json with_flat_arguments(Json value) {
  const auto arguments = member_of(value, "args");
  if (!arguments.is_array()) return value;
  value.erase("args");
  for (size_t i = 0; i < arguments.size(); ++i) {
    value[std::string{"args["}.append(std::to_string(i)).append("]")] = arguments[i];
  }
  return value;
}

Json object_diff(const std::string& name, const Json& old_value, const Json& new_value) {
  const auto before = with_flat_arguments(by_name(old_value));
  const auto after = with_flat_arguments(by_name(new_value));
  Json diff{{"Name", name}, {"Type", change_between(before, after)}};
  for (const auto& key : names_in(before, after)) {
    const auto& was = member_of(before, key);
    const auto& is = member_of(after, key);
    if (key == "TaskGroups" || key == "Tasks") {
      const auto old_parts = by_name(was);
      const auto new_parts = by_name(is);
      for (const auto& part : names_in(old_parts, new_parts)) {
        diff[key].push_back(
            object_diff(part, member_of(old_parts, part), member_of(new_parts, part)));
      }
    } else if (was != is && (was.is_structured() || is.is_structured())) {
      diff["Objects"].push_back(object_diff(key, was, is));
    } else if (plain_text(was) != plain_text(is)) {
      diff["Fields"].push_back({{"Name", key},
                                {"Type", change_between(was, is)},
                                {"Old", plain_text(was)},
                                {"New", plain_text(is)}});
    }
  }
  return diff;
}

}  // namespace

Json job_diff(const Json& before, const Json& after) {
  auto diff = object_diff("", before, after);
  diff.erase("Name");
  diff["ID"] = member_of(after, "ID");
  return diff;
}

}  // namespace troupe::nomad
