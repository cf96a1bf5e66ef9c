#include "runtime/checkup/checkup.hpp"

namespace troupe::checkup {
namespace {

std::string prefix_of_finding(size_t index) { return "finding." + std::to_string(index) + '.'; }

template <class T>
T field_of(const StatusFields& fields, const std::string& name) {
  const auto found = fields.find(name);
  const auto* value = found != fields.end() ? std::get_if<T>(&found->second) : nullptr;
  return value != nullptr ? *value : T{};
}

}  // namespace

StatusFields Checkup::as_fields() const {
  StatusFields fields{{"version", version},
                      {"config_hash", config_hash},
                      {"clock_microseconds", clock.time_since_epoch().count()}};
  for (size_t i = 0; i < findings.size(); ++i) {
    const auto prefix = prefix_of_finding(i);
    fields[prefix + "severity"] = std::string{name_of(findings[i].severity)};
    fields[prefix + "check"] = findings[i].check;
    fields[prefix + "message"] = findings[i].message;
    fields[prefix + "remedy"] = findings[i].remedy;
  }
  return fields;
}

Checkup Checkup::from_fields(const StatusFields& fields) {
  const auto text = [&](const std::string& name) { return field_of<std::string>(fields, name); };
  Checkup checkup{text("version"), text("config_hash"),
                  Instant{Duration{field_of<int64_t>(fields, "clock_microseconds")}}};
  for (size_t i = 0; fields.contains(prefix_of_finding(i) + "message"); ++i) {
    const auto prefix = prefix_of_finding(i);
    checkup.findings.push_back(
        {enum_named<Severity>(text(prefix + "severity")).value_or(Severity::warning),
         text(prefix + "check"), text(prefix + "message"), text(prefix + "remedy")});
  }
  return checkup;
}

std::string actor_path(const std::optional<std::string>& node) {
  return (node ? "/agents/" + *node : "/controller") + "/checkup";
}

}  // namespace troupe::checkup
