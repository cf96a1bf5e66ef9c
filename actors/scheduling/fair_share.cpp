#include "actors/scheduling/fair_share.hpp"

#include <algorithm>

#include "actors/scheduling/history.hpp"

namespace troupe {
namespace {

void add_up(UsageRow& total, const UsageRow& part) {
  total.consumption.attempts += part.consumption.attempts;
  total.consumption.cpu_seconds += part.consumption.cpu_seconds;
  total.consumption.gpu_seconds += part.consumption.gpu_seconds;
  total.consumption.decayed_cpu_seconds += part.consumption.decayed_cpu_seconds;
  total.running_jobs += part.running_jobs;
  total.queued_jobs += part.queued_jobs;
}

struct Branch {
  UsageRow row;
  std::map<std::string, Branch> users;
  std::vector<Branch*> children;  ///< Its users, then its accounts.

  double used_for_its_share() const { return row.usage_fraction / row.share_fraction; }
};

class ShareTree {
 public:
  ShareTree(const ClusterConfig& config, Instant now) : config_{config}, now_{now} {
    accounts_[""];
    for (const auto& [name, account] : config.accounts) {
      accounts_[name].row = {.account = name, .shares = account.shares};
      for (const auto& user : account.users) leaf(user, name);
    }
  }

  UsageRow& leaf(const std::string& user, const std::string& account) {
    auto& parent = accounts_[config_.accounts.contains(account) ? account : ""];
    const auto [entry, is_new] = parent.users.try_emplace(user);
    if (is_new) {
      entry->second.row = {parent.row.account, user, 0, policy_for_user(user, config_).shares};
      ++users_;
    }
    return entry->second.row;
  }

  std::vector<UsageRow> rows() && {
    for (auto& [name, account] : accounts_) {
      for (auto& [user, branch] : account.users) account.children.push_back(&branch);
    }
    for (const auto& [name, account] : config_.accounts) {
      accounts_[account.parent].children.push_back(&accounts_[name]);
    }
    auto& top = accounts_[""];
    sum(top);
    rank({&top});
    for (const auto* child : top.children) list(*child, 0);
    return std::move(rows_);
  }

 private:
  void sum(Branch& branch) {
    double shares = 0;
    for (auto* child : branch.children) {
      sum(*child);
      add_up(branch.row, child->row);
      shares += child->row.shares;
    }
    const double used = branch.row.consumption.decayed_cpu_seconds;
    for (auto* child : branch.children) {
      child->row.share_fraction = child->row.shares / shares;
      child->row.usage_fraction = used > 0 ? child->row.consumption.decayed_cpu_seconds / used : 0;
    }
  }

  /// Ranks all that is at or below these, which are level with each other.
  void rank(const std::vector<Branch*>& equals) {
    std::vector<Branch*> below;
    const double factor =
        1 - static_cast<double>(ranked_) / static_cast<double>(std::max(users_, 1));
    for (auto* branch : equals) {
      below.insert(below.end(), branch->children.begin(), branch->children.end());
      if (!branch->row.user) continue;
      branch->row.fair_share = factor;
      ++ranked_;
    }
    std::ranges::stable_sort(below, {}, &Branch::used_for_its_share);
    for (auto first = below.begin(); first != below.end();) {
      const auto last = std::ranges::upper_bound(first, below.end(), (*first)->used_for_its_share(),
                                                 {}, &Branch::used_for_its_share);
      rank({first, last});
      first = last;
    }
  }

  void list(const Branch& branch, uint32_t depth) {
    auto& row = rows_.emplace_back(branch.row);
    row.depth = depth;
    row.consumption.at = now_;
    for (const auto* child : branch.children) list(*child, depth + 1);
  }

  const ClusterConfig& config_;
  Instant now_;
  std::map<std::string, Branch> accounts_;  ///< The top has no name.
  int users_ = 0;
  int ranked_ = 0;
  std::vector<UsageRow> rows_;
};

}  // namespace

std::vector<UsageRow> usage_tree(const History& history, const Tallies& tallies,
                                 const ClusterConfig& config, Instant now) {
  ShareTree tree{config, now};
  for (const auto& [user, past] : history.users) {
    for (const auto& [account, used] : past.by_account) {
      add_up(tree.leaf(user, account),
             {.consumption = as_of(now, used, config.priority.half_life)});
    }
  }
  for (const auto& [association, tally] : tallies) {
    const auto& load = tally.load;
    const double since = in_seconds(now - tally.used_at);
    const auto by_now = [&](double seconds, int64_t count, double scale) {
      return std::max(seconds + since * static_cast<double>(count) / scale, 0.0);
    };
    const double cpu_seconds = by_now(tally.cpu_seconds, load.millicpus, millis_per_cpu);
    add_up(tree.leaf(association.user, association.account),
           {.consumption{0, cpu_seconds, by_now(tally.gpu_seconds, load.gpus, 1), cpu_seconds},
            .running_jobs = static_cast<uint64_t>(load.running_jobs),
            .queued_jobs = static_cast<uint64_t>(load.queued_jobs)});
  }
  return std::move(tree).rows();
}

}  // namespace troupe
