// `scontrol show` for nodes, partitions, reservations and licences.

#include "config/host_list.hpp"
#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/cli/output.hpp"
#include "runtime/slurm/cluster/control.hpp"
#include "runtime/slurm/cluster/nodes.hpp"
#include "runtime/slurm/common/format_values.hpp"

namespace troupe::slurm::control {
namespace {

using std::to_string;

/// Lines of Key=Value words.
using Record = std::vector<std::vector<std::pair<std::string_view, std::string>>>;

void print_record(const Record& record, Lines lines) {
  Words texts;
  for (const auto& line : record) {
    Words words;
    for (const auto& [key, value] : line)
      words.push_back(std::string{key} + '=' + printable(value));
    texts.push_back(join(words, " "));
  }
  cli::print(lines == Lines::one ? join(texts, " ") + '\n' : join(texts, "\n   ") + "\n\n");
}

/// Slurm says so on stdout.
int not_found(std::string_view kind, const std::string& name) {
  cli::print(std::string{kind} + ' ' + printable(name) + " not found\n");
  return 1;
}

/// Calls `show` with the name and value of each entry that `words` name; without words, of all.
template <class Entries, class Show>
int show_named(const Entries& entries, const Words& words, std::string_view kind, Show show) {
  if (words.empty()) {
    for (const auto& entry : entries) show(entry.first, entry.second);
  }
  int code = 0;
  for (const auto& name : comma_list(join(words, ","))) {
    if (const auto found = entries.find(name); found != entries.end()) {
      show(name, found->second);
    } else {
      code = not_found(kind, name);
    }
  }
  return code;
}

Resources capacity_of(const NodeSet& nodes) {
  Resources total;
  for (const auto* node : nodes) total += node->facts().capacity;
  return total;
}

/// Like "cpu=4,mem=1G,gres/gpu=2".
std::string trackable_text(const Resources& resources, size_t nodes = 0) {
  const auto cpus = (resources.millicpus + millis_per_cpu - 1) / millis_per_cpu;
  Words parts;
  if (cpus > 0) parts.push_back("cpu=" + to_string(cpus));
  if (const auto whole = static_cast<uint64_t>(resources.memory_bytes >> 20); whole > 0) {
    parts.push_back("mem=" + amount_text(whole, 'M'));
  }
  if (nodes > 0) parts.push_back("node=" + to_string(nodes));
  for (const auto& [name, count] : resources.counted) {
    if (count > 0) parts.push_back("gres/" + name + '=' + to_string(count));
  }
  return join(parts, ",");
}

Record node_record(const ShownNode& node) {
  const auto& status = node.status;
  const auto cpus = to_string(node.cpus());
  Record record{{{"NodeName", node.name()},
                 {"Arch", node.attribute("arch", "N/A")},
                 {"CoresPerSocket", cpus}},
                {{"CPUAlloc", to_string(node.booked_cpus())},
                 {"CPUEfctv", cpus},
                 {"CPUTot", cpus},
                 {"CPULoad", "N/A"}},
                {{"AvailableFeatures", node.features()}},
                {{"ActiveFeatures", node.features()}},
                {{"Gres", node.gres()}},
                {{"NodeAddr", node.address()}, {"NodeHostName", node.name()}},
                {{"OS", "Linux " + node.attribute("kernel", "N/A")}},
                {{"RealMemory", to_string(node.memory_megabytes())},
                 {"AllocMem", to_string(megabytes(status.booked.memory_bytes))},
                 {"FreeMem", "N/A"},
                 {"Sockets", "1"},
                 {"Boards", "1"}},
                {{"State", config::upper(node.state.complete_text())},
                 {"ThreadsPerCore", "1"},
                 {"TmpDisk", "0"},
                 {"Weight", to_string(status.weight)},
                 {"Owner", "N/A"},
                 {"MCS_label", "N/A"}},
                {{"Partitions", join(cli::shown_partitions(status), ",")}},
                {{"CfgTRES", trackable_text(node.facts().capacity)}},
                {{"AllocTRES", trackable_text(status.booked)}}};
  if (!node.reason.empty()) {
    record.push_back({{"Reason", node.reason + " [Unknown@" + stamp_text(status.since) + ']'}});
  }
  return record;
}

Record partition_record(const std::string& name, const Partition& partition,
                        const ShownCluster& cluster) {
  const auto nodes = cluster.nodes_of(partition);
  const auto total = capacity_of(nodes);
  const auto limit = partition.max_time;
  const auto grace = partition.service.grace.value_or(Duration{}) / std::chrono::seconds{1};
  return {{{"PartitionName", name}},
          {{"AllowGroups", "ALL"}, {"AllowAccounts", "ALL"}, {"AllowQos", "ALL"}},
          {{"AllocNodes", "ALL"}, {"Default", partition.is_default ? "YES" : "NO"}, {"QoS", "N/A"}},
          {{"DefaultTime", limit ? span_text(*limit) : "NONE"},
           {"DisableRootJobs", "NO"},
           {"ExclusiveUser", "NO"},
           {"GraceTime", to_string(grace)},
           {"Hidden", "NO"}},
          {{"MaxNodes", "UNLIMITED"},
           {"MaxTime", limit ? span_text(*limit) : "UNLIMITED"},
           {"MinNodes", "0"},
           {"LLN", cluster.config.scheduling.placement == Packing::spread ? "YES" : "NO"},
           {"MaxCPUsPerNode", "UNLIMITED"}},
          {{"Nodes", or_null(host_list_of(nodes))}},
          {{"PriorityJobFactor", to_string(partition.service.priority)},
           {"PriorityTier", to_string(priority_tier(name, cluster.partitions))},
           {"RootOnly", "NO"},
           {"ReqResv", "NO"},
           {"OverSubscribe", "NO"}},
          {{"OverTimeLimit", "NONE"}, {"PreemptMode", preempt_mode(name, cluster.partitions)}},
          {{"State", "UP"},
           {"TotalCPUs", to_string(total.millicpus / millis_per_cpu)},
           {"TotalNodes", to_string(nodes.size())},
           {"SelectTypeParameters", "NONE"}},
          {{"JobDefaults", "(null)"}},
          {{"DefMemPerNode", "UNLIMITED"}, {"MaxMemPerNode", "UNLIMITED"}},
          {{"TRES", or_null(trackable_text(total, nodes.size()))}}};
}

Record reservation_record(const std::string& name, const AdvanceReservation& window,
                          const NodeSet& nodes) {
  const auto cpus = to_string(capacity_of(nodes).millicpus / millis_per_cpu);
  const std::string maintenance = window.users.empty() && window.accounts.empty() ? "MAINT," : "";
  return {{{"ReservationName", name},
           {"StartTime", stamp_text(window.start)},
           {"EndTime", stamp_text(window.end)},
           {"Duration", span_text(window.end - window.start)}},
          {{"Nodes", or_null(host_list_of(nodes))},
           {"NodeCnt", to_string(nodes.size())},
           {"CoreCnt", cpus},
           {"Features", "(null)"},
           {"PartitionName", "(null)"},
           {"Flags", maintenance + (window.all_nodes ? "SPEC_NODES,ALL_NODES" : "SPEC_NODES")}},
          {{"TRES", "cpu=" + cpus}},
          {{"Users", or_null(join(window.users, ","))},
           {"Groups", "(null)"},
           {"Accounts", or_null(join(window.accounts, ","))},
           {"Licenses", "(null)"},
           {"State", is_active(window) ? "ACTIVE" : "INACTIVE"}}};
}

}  // namespace

int show_nodes(const Words& words, Lines lines) {
  const auto names = config::expand_host_list(join(words, ","));
  client::Client client;
  const ShownCluster cluster{client};
  if (names.empty() || names == Words{"ALL"}) {
    for (const auto& node : cluster.nodes) print_record(node_record(node), lines);
    if (cluster.nodes.empty()) cli::print("No nodes in the system\n");
    return 0;
  }
  for (const auto& name : names) {
    const auto* node = cluster.find(name);
    if (node == nullptr) return not_found("Node", name);
    print_record(node_record(*node), lines);
  }
  return 0;
}

int show_partitions(const Words& words, Lines lines) {
  client::Client client;
  const ShownCluster cluster{client};
  return show_named(cluster.partitions, words, "Partition", [&](auto& name, auto& partition) {
    print_record(partition_record(name, partition, cluster), lines);
  });
}

int show_reservations(const Words& words, Lines lines) {
  client::Client client;
  const ShownCluster cluster{client};
  const auto& reservations = cluster.config.reservations;
  if (words.empty() && reservations.empty()) cli::print("No reservations in the system\n");
  return show_named(reservations, words, "Reservation", [&](auto& name, auto& window) {
    print_record(reservation_record(name, window, cluster.nodes_of(window)), lines);
  });
}

int show_licenses(const Words& words, Lines lines) {
  client::Client client;
  const auto licenses = client.call(api::Ping{}).config.licenses;
  if (licenses.empty()) {
    cli::print("No licenses configured in Slurm.\n");
    return 0;
  }
  std::map<std::string, int64_t> used;
  client.each_page(api::ListJobs{.elements_too = true}, [&](const api::JobPage& page) {
    for (const auto& view : page.jobs) {
      if (view.job.live_attempt() == nullptr) continue;
      for (const auto& [name, count] : view.job.spec.demand.licenses) used[name] += count;
    }
  });
  return show_named(licenses, words, "License", [&](const std::string& name, int64_t total) {
    cli::print("LicenseName=" + printable(name) + (lines == Lines::one ? " " : "\n    ") +
               "Total=" + to_string(total) + " Used=" + to_string(used[name]) + " Free=" +
               to_string(std::max<int64_t>(total - used[name], 0)) + " Reserved=0 Remote=no\n");
  });
}

}  // namespace troupe::slurm::control
