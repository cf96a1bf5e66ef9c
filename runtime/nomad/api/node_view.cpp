#include "config/nomad/attributes.hpp"
#include "protocol/records/attributes.hpp"
#include "protocol/records/text.hpp"
#include "runtime/nomad/api/views.hpp"

namespace troupe::nomad {
namespace {

bool is_draining(const NodeRecord& record) {
  return record.intent == Intent::draining && record.drain_reason != ineligibility;
}

Json drain_strategy(const NodeStatus& node) {
  if (!is_draining(node.record)) return nullptr;
  const auto deadline = node.record.drain_deadline;
  // Nomad writes 0 for none, and less for at once.
  const auto allowed = deadline ? nanoseconds(*deadline) - nanoseconds(node.since) : 0;
  return {{"Deadline", deadline && allowed <= 0 ? -1 : allowed},
          {"IgnoreSystemJobs", false},
          {"ForceDeadline", time_or_null(deadline)}};
}

}  // namespace

Json node_stub(const NodeStatus& node) {
  const auto& record = node.record;
  const auto attribute = [&](const char* name) {
    return attribute_of(record.facts, name).value_or("");
  };
  const bool is_up = node.liveness == Liveness::responding && record.power == Power::on;
  const bool is_eligible = record.intent == Intent::open && record.health == Health::ok;
  return {{"ID", node_id(record.facts.name)},
          {"Name", record.facts.name},
          {"Address", attribute("main_address")},
          {"Datacenter", attribute("datacenter")},
          {"NodeClass", attribute("class")},
          {"NodePool", "default"},
          {"Version", config::nomad::api_version},
          {"Status", is_up                            ? "ready"
                     : record.power == Power::booting ? "initializing"
                                                      : "down"},
          {"StatusDescription", printable(node.detail)},
          {"SchedulingEligibility", is_eligible ? "eligible" : "ineligible"},
          {"Drain", is_draining(record)},
          {"Drivers",
           {{"raw_exec",
             {{"Detected", true},
              {"Healthy", record.health == Health::ok},
              {"HealthDescription", record.health == Health::ok ? "Healthy" : "Quarantined"},
              {"UpdateTime", to_text(node.since)}}}}},
          {"CreateIndex", 1},
          {"ModifyIndex", node.since.time_since_epoch().count()}};
}

Json node_view(const NodeStatus& node) {
  const auto& facts = node.record.facts;
  auto attributes = Json::object();
  auto meta = Json::object();
  for (const auto& [name, value] : config::nomad::node_values(facts)) {
    if (name.starts_with("attr.")) attributes[name.substr(name.find('.') + 1)] = value;
    if (name.starts_with("meta.")) meta[name.substr(name.find('.') + 1)] = value;
  }
  const auto mhz = facts.capacity.millicpus * mhz_per_cpu / millis_per_cpu;
  const auto mib = facts.capacity.memory_bytes >> 20;
  const auto amounts = [](int64_t shares, int64_t cores, int64_t memory) {
    return Json{
        {"Cpu", {{"CpuShares", shares}, {"TotalCpuCores", std::min<int64_t>(cores, UINT16_MAX)}}},
        {"Memory", {{"MemoryMB", memory}}},
        {"Disk", {{"DiskMB", 0}}}};
  };
  auto view = node_stub(node);
  // With no address of its own, clients ask the server for the node's logs and files.
  view.update({{"HTTPAddr", ""},
               {"Attributes", std::move(attributes)},
               {"Meta", std::move(meta)},
               {"DrainStrategy", drain_strategy(node)},
               {"StatusUpdatedAt", nanoseconds(node.since) / std::nano::den},
               {"Resources", {{"CPU", mhz}, {"MemoryMB", mib}, {"DiskMB", 0}}},
               {"NodeResources", amounts(mhz, facts.capacity.millicpus / millis_per_cpu, mib)},
               {"ReservedResources", amounts(0, 0, 0)},
               {"Events", Json::array({{{"Subsystem", "Cluster"},
                                        {"Message", printable(node.detail)},
                                        {"Timestamp", to_text(node.since)}}})}});
  return view;
}

}  // namespace troupe::nomad
