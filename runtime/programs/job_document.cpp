#include "runtime/programs/job_document.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "config/job/features.hpp"
#include "config/job/job_values.hpp"
#include "config/job/layout.hpp"
#include "config/values.hpp"
#include "protocol/records/labels.hpp"
#include "protocol/records/text.hpp"

namespace troupe {
namespace {

using config::InputError;
using Json = nlohmann::json;

// ---- Values

[[noreturn]] void expected(const std::string& what) { throw InputError{"expected " + what}; }

const std::string& text_of(const Json& value) {
  if (!value.is_string()) expected("a string");
  return value.get_ref<const std::string&>();
}

bool flag_of(const Json& value) {
  if (!value.is_boolean()) expected("true or false");
  return value.get<bool>();
}

/// A number as it is written, for the parsers that read options.
std::string digits_of(const Json& value) {
  if (!value.is_number()) expected("a number");
  return value.dump();
}

Json in_units(int64_t amount, int64_t unit) {
  if (amount % unit == 0) return amount / unit;
  return static_cast<double>(amount) / static_cast<double>(unit);
}

// ---- Fields that take more than an assignment

void set_variable(JobSpec& spec, std::string_view name, std::optional<int64_t> value) {
  const auto label = std::string{labels::variable_prefix}.append(name);
  spec.labels.erase(label);
  if (value) spec.labels[label] = std::to_string(*value);
}

void set_time_limit(JobSpec& spec, const Json& value) {
  Duration limit{};
  if (value.is_string()) {
    limit = config::parse_time_limit(text_of(value));
  } else if (!value.is_null()) {
    limit = config::parse_duration(digits_of(value) + 's');
  }
  spec.policies.time_limit = limit == Duration{} ? std::nullopt : std::optional{limit};
}

void set_cpus(JobSpec& spec, const Json& value) {
  const auto millicpus = config::parse_cpus(digits_of(value));
  for (auto& chunk : spec.demand.chunks) {
    chunk.each.millicpus = config::times(millicpus, chunk.tasks_each);
    config::times(chunk.each.millicpus, chunk.count);
  }
  set_variable(spec, "SLURM_CPUS_PER_TASK", config::divided_up(millicpus, millis_per_cpu));
}

void set_memory(JobSpec& spec, const Json& value) {
  auto& demand = spec.demand;
  const auto bytes = value.is_string()
                         ? config::parse_size(text_of(value))
                         : config::parse_integer(digits_of(value), 0, int64_t{1} << 60);
  demand.per_node.memory_bytes = bytes;
  demand.all_memory = false;
  for (auto& chunk : demand.chunks) {
    chunk.each.memory_bytes = 0;
    config::times(bytes, chunk.count);
  }
  set_variable(spec, "SLURM_MEM_PER_CPU", std::nullopt);
  set_variable(spec, "SLURM_MEM_PER_GPU", std::nullopt);
  set_variable(spec, "SLURM_MEM_PER_NODE",
               bytes > 0 ? std::optional{config::divided_up(bytes, 1 << 20)} : std::nullopt);
}

bool holds(const std::vector<Constraint>& constraints, const Constraint& wanted) {
  return std::ranges::any_of(constraints,
                             [&](const auto& held) { return held.fields() == wanted.fields(); });
}

/// The equalities of all its chunks. The others come from a list of nodes or from a Nomad job, and
/// stay as they are.
std::vector<Constraint> common_constraints(const Demand& demand) {
  if (demand.chunks.empty()) return {};
  auto common = demand.chunks.front().constraints;
  std::erase_if(common, [](const Constraint& one) { return one.relation != Relation::equals; });
  for (const auto& chunk : demand.chunks) {
    std::erase_if(common, [&](const auto& one) { return !holds(chunk.constraints, one); });
  }
  return common;
}

Constraint constraint_of(const Json& term) {
  const bool is_whole = term.is_object() && term.contains("attribute") && term.contains("values") &&
                        term["values"].is_array() &&
                        term.size() == (term.contains("negated") ? 3 : 2);
  if (!is_whole) expected("a string, or an object of attribute, values and negated");
  Constraint constraint{.attribute = text_of(term["attribute"]),
                        .negated = term.contains("negated") && flag_of(term["negated"])};
  for (const auto& value : term["values"]) constraint.values.push_back(text_of(value));
  return constraint;
}

void set_constraints(JobSpec& spec, const Json& value) {
  if (!value.is_array()) expected("a list");
  std::vector<Constraint> wanted;
  for (const auto& term : value) {
    std::ranges::move(
        term.is_string() ? config::parse_features(text_of(term)) : std::vector{constraint_of(term)},
        std::back_inserter(wanted));
  }
  const auto replaced = common_constraints(spec.demand);
  for (auto& chunk : spec.demand.chunks) {
    std::erase_if(chunk.constraints, [&](const auto& one) { return holds(replaced, one); });
    chunk.constraints.insert(chunk.constraints.end(), wanted.begin(), wanted.end());
  }
}

void merge_labels(JobSpec& spec, const Json& value, const Json& shown) {
  if (!value.is_object()) expected("an object");
  for (const auto& [name, text] : value.items()) {
    if (text.is_null()) {
      spec.labels.erase(name);
    } else if (!shown.contains(name) || shown[name] != text) {
      spec.labels[name] = text_of(text);
    }
  }
}

struct Setter {
  std::string_view field;
  void (*set)(JobSpec&, const Json&);
};

constexpr Setter setters[]{
    {"name", [](JobSpec& s, const Json& v) { s.name = config::parse_name(text_of(v)); }},
    {"partition", [](JobSpec& s, const Json& v) { s.policies.partition = text_of(v); }},
    {"account", [](JobSpec& s, const Json& v) { s.policies.account = text_of(v); }},
    {"qos", [](JobSpec& s, const Json& v) { s.policies.qos = text_of(v); }},
    {"reservation", [](JobSpec& s, const Json& v) { s.policies.reservation = text_of(v); }},
    {"priority",
     [](JobSpec& s, const Json& v) { s.policies.priority = config::parse_priority(digits_of(v)); }},
    {"hold", [](JobSpec& s, const Json& v) { s.policies.hold = flag_of(v); }},
    {"retries",
     [](JobSpec& s, const Json& v) { s.policies.retries = config::parse_retries(digits_of(v)); }},
    {"requeue", [](JobSpec& s, const Json& v) { s.policies.requeue = flag_of(v); }},
    {"exclusive", [](JobSpec& s, const Json& v) { s.demand.exclusive = flag_of(v); }},
    {"time_limit", set_time_limit},
    {"cpus", set_cpus},
    {"memory", set_memory},
    {"constraints", set_constraints},
};

// ---- The document

void describe_demand(Json& job, const Demand& demand) {
  uint64_t tasks = 0;
  uint64_t pieces = 0;
  for (const auto& chunk : demand.chunks) {
    tasks += uint64_t{chunk.count} * chunk.tasks_each;
    pieces += chunk.count;
  }
  const auto first = demand.chunks.empty() ? Chunk{} : demand.chunks.front();
  const auto total = config::total_of(demand);
  job["cpus"] = in_units(first.each.millicpus / std::max(first.tasks_each, 1U), millis_per_cpu);
  job["memory"] = demand.per_node.memory_bytes;
  job["exclusive"] = demand.exclusive;
  job["all_memory"] = demand.all_memory;
  job["tasks"] = tasks;
  job["nodes"] = demand.arrangement == Arrangement::scatter ? Json(pieces) : Json();
  job["total_cpus"] = in_units(total.millicpus, millis_per_cpu);
  job["total_memory"] = total.memory_bytes;
  job["total_gpus"] = total.count_of(gpu);
  job["licenses"] = Json::object();
  for (const auto& [name, count] : demand.licenses) job["licenses"][name] = count;
  job["constraints"] = Json::array();
  for (const auto& [attribute, values, negated, relation] : common_constraints(demand)) {
    job["constraints"].push_back(
        {{"attribute", attribute}, {"values", values}, {"negated", negated}});
  }
}

[[noreturn]] void refuse_field(const std::string& field, const Json& shown) {
  const auto quoted = config::in_quotes(field);
  if (field == "user" || field == "uid" || field == "gid" || field == "owner") {
    throw InputError{"it sets " + quoted + ", but no hook can change a job's owner"};
  }
  if (shown.contains(field)) throw InputError{"it changes " + quoted + ", which is read-only"};
  std::vector<std::string_view> known{"labels"};
  for (const auto& setter : setters) known.push_back(setter.field);
  const auto meant = config::nearest(field, known);
  throw InputError{"it has the unknown field " + quoted +
                   (meant.empty() ? "" : " (did you mean " + config::in_quotes(meant) + "?)")};
}

}  // namespace

std::string job_document(const User& owner, const api::Submit& request) {
  const auto& spec = request.spec;
  const auto& payload = request.payload;
  const auto& policies = spec.policies;
  Json job{{"user", owner.name},
           {"uid", owner.uid},
           {"gid", owner.gid},
           {"name", spec.name},
           {"partition", policies.partition},
           {"account", policies.account},
           {"qos", policies.qos},
           {"reservation", policies.reservation},
           {"priority", policies.priority},
           {"hold", policies.hold},
           {"retries", policies.retries},
           {"requeue", policies.requeue},
           {"dependency", to_text(policies.dependencies)},
           {"folder", spec.streams.folder},
           {"output", spec.streams.output},
           {"script", payload.script}};
  job["time_limit"] =
      policies.time_limit ? in_units(policies.time_limit->count(), std::micro::den) : Json();
  job["array"] = spec.array ? Json(to_text(*spec.array)) : Json();
  const auto first = payload.tasks.empty() ? Task{} : payload.tasks.front();
  job["command"] = first.plan ? first.plan->command : first.command;
  job["labels"] = Json::object();
  for (const auto& [name, value] : spec.labels) job["labels"][name] = value;
  describe_demand(job, spec.demand);
  return job.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

JobSpec with_changes(const User& owner, const api::Submit& request, std::string_view answer) {
  const auto changes = Json::parse(answer, nullptr, false);
  if (!changes.is_object()) {
    throw InputError{"its standard output is not one JSON object: " + config::in_quotes(answer)};
  }
  // As the hook has read it, which is not always as the job has it.
  const auto shown = Json::parse(job_document(owner, request));
  auto spec = request.spec;
  for (const auto& [field, value] : changes.items()) {
    if (shown.contains(field) && shown[field] == value) continue;
    const auto* setter = std::ranges::find(setters, field, &Setter::field);
    if (setter == std::end(setters) && field != "labels") refuse_field(field, shown);
    try {
      field == "labels" ? merge_labels(spec, value, shown[field]) : setter->set(spec, value);
    } catch (const InputError& error) {
      throw InputError{"its field " + config::in_quotes(field) + ": " + error.what()};
    }
  }
  return spec;
}

}  // namespace troupe
