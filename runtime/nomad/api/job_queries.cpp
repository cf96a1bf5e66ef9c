#include "config/nomad/base64.hpp"
#include "config/nomad/job/document.hpp"
#include "protocol/records/attributes.hpp"
#include "runtime/nomad/api/routes.hpp"

namespace troupe::nomad::routes {
namespace {

/// The one expression that Nomad's CLI needs: `job dispatch` looks its job up with it.
constexpr std::string_view templates_only = R"(ParentID == "" and ParameterizedJob is not nil)";

/// A page of the jobs whose IDs start so; all of them for a `size` of 0.
Json job_stubs(Visit& visit, const std::string& prefix, uint64_t size) {
  const bool wants_templates = visit.parameter("filter") == templates_only;
  if (!wants_templates) visit.refuse_filter();
  const auto after = config::nomad::from_base64(visit.parameter("next_token"));
  if (!after) throw Failure{400, "next_token is not one that this server gave"};
  auto stubs = Json::array();
  std::string last;
  visit.headers.erase("X-Nomad-NextToken");
  const auto names = visit.space() == "*" ? "" : visit.space_prefix() + prefix;
  each_registered(visit.gateway, names, *after, [&](std::vector<Registered>& page) {
    std::erase_if(page, [&](const Registered& job) {
      return job.is_purged() || !job.id().starts_with(prefix) ||
             (wants_templates && !job.record.is_parameterized);
    });
    const bool has_more = size != 0 && stubs.size() + page.size() > size;
    if (has_more) page.resize(size - stubs.size());
    add_jobs(visit.gateway, page);
    for (const auto& job : page) {
      stubs.push_back(job_stub(job));
      // A dispatch has no use for the count, and must not get slower with each child.
      if (job.record.is_parameterized && !wants_templates) {
        stubs.back()["JobSummary"] = job_summary(visit.gateway, job);
      }
    }
    if (!page.empty()) last = page.back().registration.name;
    if (has_more) visit.headers["X-Nomad-NextToken"] = config::nomad::to_base64(last);
    return !has_more;
  });
  return stubs;
}

Json stubs_of(const std::vector<Allocation>& all, const std::string& cluster) {
  auto stubs = Json::array();
  for (const auto& allocation : all) stubs.push_back(allocation_stub(allocation, cluster));
  return stubs;
}

}  // namespace

void jobs(Visit& visit) {
  visit.read([&] { return job_stubs(visit, visit.parameter("prefix"), visit.number("per_page")); });
}

void job(Visit& visit) {
  visit.read([&] {
    const auto job = visit.job();
    return job_view(job, job.version(), source_of(visit.gateway, job, job.version()));
  });
}

void summary(Visit& visit) {
  visit.read([&] { return job_summary(visit.gateway, visit.job()); });
}

void versions(Visit& visit) {
  visit.read([&] {
    const auto job = visit.job();
    Json answer{{"Versions", Json::array()}, {"Diffs", nullptr}};
    Json newer;
    for (auto it = job.record.versions.rbegin(); it != job.record.versions.rend(); ++it) {
      auto source = source_of(visit.gateway, job, *it);
      source["Stop"] = it->is_stopped;
      if (visit.flag("diffs") && !newer.is_null())
        answer["Diffs"].push_back(job_diff(source, newer));
      answer["Versions"].push_back(job_view(job, *it, source));
      newer = std::move(source);
    }
    return answer;
  });
}

void job_allocations(Visit& visit) {
  visit.read_list([&] {
    auto job = visit.job_if_any();
    if (!job) return Json::array();
    return stubs_of(allocations_of(visit.gateway, std::move(*job)), visit.cluster());
  });
}

void allocations(Visit& visit) {
  visit.read_list([&] {
    return stubs_of(allocations_by_prefix(visit, visit.parameter("prefix")), visit.cluster());
  });
}

void allocation(Visit& visit) {
  visit.read([&] {
    const auto allocation = allocation_in_path(visit);
    auto job = *allocation.owner;
    add_jobs(visit.gateway, {&job, 1});
    const auto& kept = job.record.versions;
    const auto own = std::ranges::find(kept, allocation.part.version, &Version::number);
    auto source = own != kept.end() ? source_of(visit.gateway, job, *own) : outline_of(job);
    return allocation_view(
        allocation, visit.cluster(),
        job_view(job, own != kept.end() ? *own : job.version(), std::move(source)));
  });
}

void search(Visit& visit) {
  constexpr size_t most_matches = 20;
  config::nomad::Document body{visit.exchange.request().body, ""};
  Json settled;
  config::nomad::Fields request{body, &body.root(), "", settled};
  const auto prefix = request.text("Prefix");
  const auto context = request.text("Context", "all");
  Json answer{{"Matches", Json::object()}, {"Truncations", Json::object()}};
  const auto offer = [&](const char* kind, const std::function<Json()>& find) {
    if (context != "all" && context != kind) return;
    auto& ids = answer["Matches"][kind];
    size_t count = 0;
    for (const auto& found : find()) {
      const bool matches = found.at("ID").get<std::string>().starts_with(prefix);
      if (matches && ++count <= most_matches) ids.push_back(found.at("ID"));
    }
    answer["Truncations"][kind] = count > most_matches;
  };
  offer("jobs", [&] { return job_stubs(visit, prefix, most_matches + 1); });
  if (prefix.find_first_not_of("0123456789abcdef-") == std::string::npos) {
    offer("allocs",
          [&] { return stubs_of(allocations_by_prefix(visit, prefix), visit.cluster()); });
    offer("evals", [&] { return evaluations_by_prefix(visit, prefix); });
    offer("nodes", [&] {
      auto all = Json::array();
      for (const auto& it : visit.gateway.call(api::ListNodes{}).nodes)
        all.push_back(node_stub(it));
      return all;
    });
  }
  visit.answer(answer);
}

}  // namespace troupe::nomad::routes
