#include <algorithm>

#include "config/pbs/alteration.hpp"
#include "config/pbs/values.hpp"
#include "config/scan.hpp"
#include "config/values.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/invocation.hpp"
#include "runtime/cli/views/clock.hpp"
#include "runtime/pbs/job_attributes.hpp"

namespace troupe::pbs {
namespace {

using Criterion = std::function<bool(const FoundJob&)>;
using Criteria = std::vector<Criterion>;

struct Comparison {
  std::string_view name;
  bool if_less;
  bool if_equal;
  bool if_greater;

  template <class T>
  bool holds(const T& left, const T& right) const {
    return left < right ? if_less : left == right ? if_equal : if_greater;
  }
};

constexpr Comparison comparisons[]{{".eq.", false, true, false}, {".ne.", true, false, true},
                                   {".ge.", false, true, true},  {".gt.", false, false, true},
                                   {".le.", true, true, false},  {".lt.", true, false, false},
                                   {"=", false, true, false}};

/// Without one at the start of `text`, it is equality.
Comparison take_comparison(std::string_view& text) {
  for (const auto& comparison : comparisons) {
    if (config::skip(text, comparison.name)) return comparison;
  }
  return comparisons[0];
}

Criterion has_value(std::string_view attribute, const std::string& value) {
  return [=](const FoundJob& found) { return job_item(found).value_of(attribute) == value; };
}

Criterion has_holds(const std::string& types) {
  config::pbs::names_hold(types);
  const auto holds = std::string{types.find_first_of("uo") != types.npos ? "u" : ""} +
                     (config::contains(types, 's') ? "s" : "");
  return has_value("Hold_Types", holds.empty() ? "n" : holds);
}

Criterion has_state(const std::string& states) {
  // C is Torque's F.
  if (states.find_first_not_of("BCEFHMQRSTUWX") != states.npos) {
    config::fail_expecting("letters of states, such as QR", states);
  }
  return [=](const FoundJob& found) {
    return config::contains(states, found.state) ||
           (found.state == 'F' && config::contains(states, 'C'));
  };
}

Criterion has_priority(std::string_view text) {
  const auto comparison = take_comparison(text);
  const int64_t priority = config::parse_integer(text, -INT32_MAX, INT32_MAX);
  return [=](const FoundJob& found) {
    return comparison.holds(int64_t{found.job().spec.policies.priority}, priority);
  };
}

/// Nothing for a resource whose values are compared as text.
std::optional<int64_t> amount_of(std::string_view resource, std::string_view value) {
  if (resource == "walltime") return config::pbs::parse_walltime(value).count();
  if (resource == "mem") return config::pbs::parse_bytes(value);
  return parse_number<int64_t>(value);
}

Criterion has_resource(std::string_view text) {
  const std::string name{config::take_while(text, [](char c) { return c != '.' && c != '='; })};
  if (text.empty()) config::fail_expecting("a comparison such as ncpus.gt.4", name);
  const auto comparison = take_comparison(text);
  return [=, amount = amount_of(name, text), wanted = std::string{text}](const FoundJob& found) {
    const auto value = job_item(found).value_of("Resource_List." + name);
    if (value.empty()) return comparison.name == ".ne.";
    const auto has = amount_of(name, value);
    return has && amount ? comparison.holds(*has, *amount) : comparison.holds(value, wanted);
  };
}

std::optional<Instant> time_of(char kind, const FoundJob& found) {
  const auto& job = found.job();
  switch (kind) {
    case 'a': return job.spec.policies.begin;
    case 'm': return job.since;
    case 's': return start_time(job);
    case 't': return found.view.wait.expected_start;
    default: return job.submitted_at;
  }
}

/// `text` is like "s.gt.09251200". Without a year, it is this one.
Criterion has_time(std::string_view text) {
  if (text.empty() || !config::contains("acemqst", text.front())) {
    config::fail_expecting("one of the times a, c, e, m, q, s and t", text);
  }
  const char kind = text.front();
  text.remove_prefix(1);
  const auto comparison = take_comparison(text);
  const auto year =
      config::cut(text, '.').first.size() == 8 ? cli::local_text(wall_clock()).substr(0, 4) : "";
  const auto moment = config::pbs::parse_date_time(year + std::string{text}, wall_clock());
  return [=](const FoundJob& found) {
    const auto time = time_of(kind, found);
    return time &&
           comparison.holds(Instant{std::chrono::floor<std::chrono::seconds>(*time)}, moment);
  };
}

std::vector<cli::Flag> criterion_flags(Criteria& criteria) {
  const auto flag = [&](char letter, Criterion (*make)(const std::string&)) {
    return cli::Flag{
        "", letter, cli::Flag::Takes::value,
        [&criteria, make](const std::string& value) { criteria.push_back(make(value)); }};
  };
  using Text = const std::string&;
  return {flag('a', [](Text time) { return has_time('a' + time); }),
          flag('A', [](Text account) { return has_value("Account_Name", account); }),
          flag('h', has_holds),
          flag('N', [](Text name) { return has_value("Job_Name", name); }),
          flag('p', [](Text priority) { return has_priority(priority); }),
          flag('P', [](Text project) { return has_value("project", project); }),
          flag('r',
               [](Text rerun) {
                 return has_value("Rerunable",
                                  config::pbs::parse_boolean(rerun) ? "True" : "False");
               }),
          flag('s', has_state),
          flag('t', [](Text time) { return has_time(time); })};
}

}  // namespace

int qselect(const Words& words) {
  using cli::Flag;
  Criteria criteria;
  Scope scope;
  Words resources;
  std::optional<std::string> destination;
  bool only_finished = false;
  auto flags = criterion_flags(criteria);
  flags.insert(flags.end(),
               {Flag::sets("", 'H', only_finished), Flag::sets("", 'J', scope.arrays_only),
                Flag::lists("", 'l', resources), Flag::stores("", 'q', destination),
                Flag::sets("", 'T', scope.subjobs_too), Flag::lists("", 'u', scope.users),
                Flag::sets("", 'x', scope.finished_too)});
  if (!cli::read_flags(words, flags).empty()) throw cli::UsageError{"it takes no operands"};
  for (const auto& resource : resources) criteria.push_back(has_resource(resource));
  if (only_finished) criteria.push_back(has_state("FX"));
  scope.finished_too |= only_finished;

  client::Client client;
  const auto queue = destination ? queue_named(*destination, client.call(api::Ping{}).config) : "";
  Printer out;
  each_job(client, scope, [&](const FoundJob& found) {
    if (scope.subjobs_too && found.job().array) return;
    if (!queue.empty() && !is_in_queue(found.job(), queue)) return;
    const auto is_met = [&](const Criterion& criterion) { return criterion(found); };
    if (std::ranges::all_of(criteria, is_met)) out.add(found.id() + '\n');
  });
  out.flush();
  return 0;
}

}  // namespace troupe::pbs
