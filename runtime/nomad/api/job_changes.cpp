#include <random>

#include "config/nomad/attributes.hpp"
#include "config/nomad/base64.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/text.hpp"
#include "runtime/nomad/api/routes.hpp"
#include "runtime/nomad/registry/reconciliation.hpp"
#include "runtime/nomad/registry/registrar.hpp"
#include "runtime/posix/logins.hpp"

namespace troupe::nomad::routes {
namespace {

using config::nomad::Definition;
using config::nomad::Document;
using config::nomad::Fields;
using config::nomad::PayloadRule;

constexpr size_t longest_payload = 16 << 10;

Definition definition_in(Visit& visit, Document& document) {
  const auto has_driver = [&](const std::string& name) {
    const auto& extensions = visit.daemon().config.extensions;
    const auto found = extensions.find(name);
    return found != extensions.end() && found->second.runs_on != RunsOn::controller;
  };
  auto definition = config::nomad::read_definition(document, {visit.space(), has_driver});
  if (definition.region != config::nomad::region) {
    throw config::InputError{"No path to region " + config::in_quotes(definition.region) +
                             "; the only one is global"};
  }
  return definition;
}

/// As under Nomad, a task has its daemon's PATH.
std::string login_environment(const std::string& user) {
  const auto login = login_named(user);
  const char* path = std::getenv("PATH");
  const std::string end{'\0'};
  return "PATH=" + std::string{path != nullptr ? path : "/usr/local/bin:/usr/bin:/bin"} + end +
         "HOME=" + (login ? login->home : "/") + end + "USER=" + user + end + "LOGNAME=" + user +
         end;
}

RunOptions options_for(const User& caller) {
  return {wall_clock(), [own = caller.name](const std::string& user) {
            return login_environment(user.empty() ? own : user);
          }};
}

std::string warnings_text(const std::vector<std::string>& warnings) {
  if (warnings.empty()) return "";
  auto text = counted(warnings.size(), "warning") + ":\n";
  for (const auto& warning : warnings) text.append("\n* ").append(printable(warning));
  return text;
}

Json receipt_for(Visit& visit, const Registered& job) {
  return {{"EvalID", latest_evaluation_id(job, visit.cluster())},
          {"EvalCreateIndex", job.registration.index},
          {"JobModifyIndex", job.version().index}};
}

void check_path_names(const Visit& visit, const Definition& definition) {
  const bool has_id = visit.exchange.request().captures.contains("id");
  if (has_id && visit.id() != definition.id) throw Failure{400, "Job ID does not match name"};
}

void check_dispatch(const config::nomad::Parameters& rules, const config::nomad::Table& meta,
                    const std::string& payload) {
  if (payload.empty() && rules.payload == PayloadRule::required) {
    throw Failure{400, "Payload is not provided but required by parameterized job"};
  }
  if (!payload.empty() && rules.payload == PayloadRule::forbidden) {
    throw Failure{400, "Payload provided but forbidden by parameterized job"};
  }
  if (payload.size() > longest_payload) {
    throw Failure{400, "Payload exceeds maximum size; " + std::to_string(payload.size()) + " > " +
                           std::to_string(longest_payload)};
  }
  std::vector<std::string> unpermitted;
  std::vector<std::string> missing;
  for (const auto& [key, value] : meta) {
    if (std::ranges::count(rules.required_meta, key) +
            std::ranges::count(rules.optional_meta, key) ==
        0) {
      unpermitted.push_back(key);
    }
  }
  std::ranges::copy_if(rules.required_meta, std::back_inserter(missing),
                       [&](const std::string& key) { return !meta.contains(key); });
  if (!unpermitted.empty()) {
    throw Failure{400, "Dispatch request included unpermitted metadata keys: [" +
                           join(unpermitted, " ") + ']'};
  }
  if (!missing.empty()) {
    throw Failure{400, "Dispatch did not provide required meta keys: [" + join(missing, " ") + ']'};
  }
}

std::optional<Registered> child_with(const Gateway& gateway, const Registered& parent,
                                     uint64_t token) {
  std::optional<Registered> found;
  each_registered(gateway, parent.registration.name + "/dispatch-", "", [&](auto& page) {
    for (auto& child : page) {
      const bool is_its = child.registration.owner.uid == parent.registration.owner.uid;
      if (is_its && !child.is_purged() && child.record.dispatch_token == token)
        found = std::move(child);
    }
    return !found;
  });
  return found;
}

Definition child_of(Visit& visit, const Registered& parent, const std::string& parent_source) {
  Document body{visit.exchange.request().body, ""};
  Json settled;
  Fields request{body, &body.root(), "", settled};
  const auto meta = request.table("Meta");
  const auto payload = config::nomad::from_base64(request.text("Payload"));
  if (!payload) request.refuse("Payload", "expected base64");

  Document mould{parent_source, ""};
  check_dispatch(definition_in(visit, mould).parameters.value_or(config::nomad::Parameters{}), meta,
                 *payload);
  const auto prefix = request.text("IdPrefixTemplate");
  const auto id = parent.id() + "/dispatch-" + prefix + (prefix.empty() ? "" : "-") +
                  std::to_string(nanoseconds(wall_clock()) / std::nano::den) + '-' +
                  uuid_text(uint64_t{std::random_device{}()} << 32, 0).substr(0, 8);
  auto child = mould.root();
  child.update({{"ID", id},
                {"Name", id},
                {"ParentID", parent.id()},
                {"Dispatched", true},
                {"Payload", config::nomad::to_base64(*payload)}});
  if (const auto priority = request.number("Priority", 0, 0, 100)) child["Priority"] = priority;
  for (const auto& [key, value] : meta) child["Meta"][key] = value;
  Document document{text_of(child), ""};
  return definition_in(visit, document);
}

Json failures_in_plan(Visit& visit, const Registered* present, const Reconciliation& steps) {
  auto nodes = visit.gateway.call(api::ListNodes{}).nodes;
  for (const auto& allocation :
       present != nullptr ? allocations_of(visit.gateway, *present) : std::vector<Allocation>{}) {
    const auto& share = allocation.attempt().shares.front();
    const bool gives_way = std::ranges::count(steps.cancels, JobRef{allocation.part.job}) > 0;
    for (auto& node : nodes) {
      const bool is_freed = gives_way && !allocation.attempt().outcome;
      if (is_freed && node.record.facts.name == share.node) node.booked -= share.resources;
    }
  }
  Json failures;
  for (const auto& [group, first] : steps.starts) {
    const auto& spec = group->allocation.spec;
    const auto wanted = group->outline.count - first;
    const auto unplaced = wanted - room_for(spec, wanted, nodes);
    if (unplaced > 0) failures[group->outline.name] = placement_failure(spec, unplaced, nodes);
  }
  return failures;
}

}  // namespace

void run(Visit& visit) {
  Document body{visit.exchange.request().body, ""};
  const auto definition = definition_in(visit, body);
  check_path_names(visit, definition);
  Json settled;
  Fields request{body, &body.root(), "", settled};
  auto options = options_for(visit.exchange.identity().bearer.user);
  if (request.flag("EnforceIndex")) {
    options.expected_index = request.number("JobModifyIndex", 0, 0, INT64_MAX);
  }
  for (const auto* name : {"PreserveCounts", "PreserveResources"}) {
    request.refuse_any(name, "is not supported");
  }
  std::unique_lock turn{visit.shared.lock_for(definition.space + '/' + definition.id)};
  const auto [job, warnings] = run_job(visit.gateway, definition, options);
  turn.unlock();
  auto receipt = receipt_for(visit, job);
  receipt["Warnings"] = warnings_text(warnings);
  visit.answer(receipt);
}

void validate(Visit& visit) {
  Document body{visit.exchange.request().body, ""};
  std::vector<std::string> warnings;
  std::string error;
  try {
    const auto definition = definition_in(visit, body);
    warnings = definition.warnings;
    std::ranges::move(try_out(visit.gateway, definition), std::back_inserter(warnings));
  } catch (const config::InputError& fault) {
    error = fault.what();
  } catch (const Failure& failure) {
    if (!failure.kind || failure.status >= 500) throw;
    error = failure.what();
  }
  visit.answer({{"DriverConfigValidated", true},
                {"Error", error},
                {"ValidationErrors", error.empty() ? Json{} : Json::array({error})},
                {"Warnings", warnings_text(warnings)}});
}

void plan(Visit& visit) {
  Document body{visit.exchange.request().body, ""};
  const auto definition = definition_in(visit, body);
  check_path_names(visit, definition);
  auto found = find_registered(visit.gateway, definition.space + '/' + definition.id);
  auto* present = found && !found->is_purged() ? &*found : nullptr;
  Json before;
  if (present != nullptr) {
    const api::ReadSource reading{present->registration.name, present->version().source};
    before = Document{visit.gateway.call(reading).bytes, ""}.root();
    if (present->version().is_stopped) before["Stop"] = true;
    add_jobs(visit.gateway, {present, 1});
  }
  auto warnings = definition.warnings;
  std::ranges::move(try_out(visit.gateway, definition), std::back_inserter(warnings));

  auto steps = reconcile(present, definition);
  // As under Nomad, so that the CLI's exit status tells of the change.
  if (definition.parameters && steps.is_new_version) {
    for (const auto& group : definition.groups) {
      steps.changes[group.outline.name].placed = group.outline.count;
    }
  }
  auto diff = job_diff(before, Json::parse(definition.source));
  auto updates = Json::object();
  for (const auto& [group, change] : steps.changes) {
    updates[group] = {{"Place", change.placed},
                      {"DestructiveUpdate", change.replaced},
                      {"Ignore", change.kept},
                      {"Stop", change.stopped}};
    for (auto& part : diff["TaskGroups"]) {
      if (part["Name"] != group) continue;
      for (const auto& [word, count] : {std::pair{"create", change.placed},
                                        {"destroy", change.stopped},
                                        {"create/destroy update", change.replaced},
                                        {"ignore", change.kept}}) {
        if (count > 0) part["Updates"][word] = count;
      }
      for (auto& task : part["Tasks"]) {
        if (task["Type"] == "Added") task["Annotations"].push_back("forces create");
        if (task["Type"] == "Edited") task["Annotations"].push_back("forces create/destroy update");
      }
    }
  }
  visit.answer({{"Annotations", {{"DesiredTGUpdates", std::move(updates)}}},
                {"Diff", std::move(diff)},
                {"FailedTGAllocs", failures_in_plan(visit, present, steps)},
                {"JobModifyIndex", present != nullptr ? present->version().index : 0},
                {"Warnings", warnings_text(warnings)}});
}

void dispatch(Visit& visit) {
  const auto parent = visit.job();
  const auto source =
      visit.gateway.call(api::ReadSource{parent.registration.name, parent.version().source});
  if (!parent.record.is_parameterized) {
    throw Failure{400, "Specified job \"" + parent.id() + "\" is not a parameterized job"};
  }
  if (parent.version().is_stopped)
    throw Failure{400, "Specified job \"" + parent.id() + "\" is stopped"};
  const auto definition = child_of(visit, parent, source.bytes);

  // The caller may read the source, so is its owner or an administrator. It runs with the owner's
  // rights, since the owner wrote it.
  const auto& owner = parent.registration.owner;
  const auto gateway = visit.gateway_as(owner);
  auto options = options_for(owner);
  options.parent = parent.id();
  std::unique_lock turn{visit.shared.lock_for(parent.registration.name), std::defer_lock};
  std::optional<Registered> child;
  if (const auto token = visit.parameter("idempotency_token"); !token.empty()) {
    turn.lock();
    options.dispatch_token = fingerprint(token);
    child = child_with(gateway, parent, *options.dispatch_token);
  }
  const bool is_repeat = child.has_value();
  if (!is_repeat) child = run_job(gateway, definition, options).job;
  if (turn) turn.unlock();
  auto receipt = receipt_for(visit, *child);
  if (is_repeat) receipt["EvalID"] = "";
  receipt.update(
      {{"DispatchedJobID", child->id()}, {"JobCreateIndex", child->registration.number}});
  visit.answer(receipt);
}

void stop(Visit& visit) {
  const bool purges = visit.flag("purge");
  std::unique_lock turn{visit.shared.lock_for(visit.space() + '/' + visit.id())};
  auto job = visit.job();
  stop_job(visit.gateway, job, purges, wall_clock());
  turn.unlock();
  visit.answer(receipt_for(visit, job));
}

}  // namespace troupe::nomad::routes
