#include "runtime/nomad/api/service.hpp"

#include "config/nomad/attributes.hpp"
#include "protocol/records/text.hpp"
#include "runtime/nomad/api/routes.hpp"

namespace troupe::nomad {
namespace {

void no_deployment(Visit& visit) {
  visit.read([&] { return visit.job(), Json{}; });
}

void nothing_of_job(Visit& visit) {
  visit.read([&] { return visit.job(), Json::array(); });
}

void no_checks(Visit& visit) {
  allocation_in_path(visit);
  visit.answer(Json::object());
}

/// With its port, if the client has named one.
std::string own_address(const Visit& visit) {
  const auto origin = visit.exchange.origin();
  return origin.substr(origin.rfind('/') + 1);
}

void leader(Visit& visit) { visit.answer(own_address(visit)); }

void members(Visit& visit) {
  auto host = own_address(visit);
  const auto colon = host.rfind(':');
  const auto port = parse_number<uint16_t>(host.substr(colon + 1)).value_or(0);
  if (port != 0 && colon != std::string::npos) host.resize(colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  const Json tags{{"region", config::nomad::region},
                  {"dc", "dc1"},
                  {"build", config::nomad::api_version},
                  {"port", std::to_string(port)}};
  const Json member{{"Name", "troupe.global"},
                    {"Addr", host},
                    {"Port", port},
                    {"Status", "alive"},
                    {"Tags", tags}};
  visit.answer({{"ServerName", "troupe"},
                {"ServerRegion", config::nomad::region},
                {"Members", Json::array({member})}});
}

void regions(Visit& visit) { visit.answer(Json::array({config::nomad::region})); }

void parse_hcl(Visit&) {
  throw Failure{400, "the server reads no HCL; convert it with `nomad job run -output`"};
}

struct Way {
  std::string_view method;  ///< PUT stands for POST too.
  std::string_view path;
  void (*serve)(Visit&);
};

// A job's ID may have slashes, so the longer paths come first.
constexpr auto ways = std::to_array<Way>({
    {"GET", "/jobs", routes::jobs},
    {"PUT", "/jobs", routes::run},
    {"PUT", "/jobs/parse", parse_hcl},
    {"PUT", "/validate/job", routes::validate},
    {"PUT", "/job/{id*}/plan", routes::plan},
    {"PUT", "/job/{id*}/dispatch", routes::dispatch},
    {"GET", "/job/{id*}/allocations", routes::job_allocations},
    {"GET", "/job/{id*}/evaluations", routes::job_evaluations},
    {"GET", "/job/{id*}/summary", routes::summary},
    {"GET", "/job/{id*}/versions", routes::versions},
    {"GET", "/job/{id*}/deployment", no_deployment},
    {"GET", "/job/{id*}/deployments", nothing_of_job},
    {"GET", "/job/{id*}/services", nothing_of_job},
    {"GET", "/job/{id*}", routes::job},
    {"PUT", "/job/{id*}", routes::run},
    {"DELETE", "/job/{id*}", routes::stop},
    {"GET", "/allocations", routes::allocations},
    {"GET", "/allocation/{id}", routes::allocation},
    {"GET", "/client/allocation/{id}/checks", no_checks},
    {"GET", "/client/fs/ls/{id}", routes::list_folder},
    {"GET", "/client/fs/stat/{id}", routes::stat_file},
    {"GET", "/client/fs/cat/{id}", routes::read_file},
    {"GET", "/client/fs/readat/{id}", routes::read_file},
    {"GET", "/client/fs/stream/{id}", routes::stream_file},
    {"GET", "/client/fs/logs/{id}", routes::logs},
    {"GET", "/evaluations", routes::evaluations},
    {"GET", "/evaluation/{id}", routes::evaluation},
    {"GET", "/evaluation/{id}/allocations", routes::evaluation_allocations},
    {"GET", "/nodes", routes::nodes},
    {"GET", "/node/{id}", routes::node},
    {"GET", "/node/{id}/allocations", routes::node_allocations},
    {"PUT", "/node/{id}/drain", routes::drain},
    {"PUT", "/node/{id}/eligibility", routes::eligibility},
    {"PUT", "/search", routes::search},
    {"GET", "/agent/members", members},
    {"GET", "/status/leader", leader},
    {"GET", "/regions", regions},
});

/// Nomad has no 401, and its clients know a refusal by these two words.
http::Response in_plain_text(const Failure& failure) {
  const bool is_denied = failure.status == 401 || failure.status == 403;
  return {is_denied ? 403 : failure.status,
          (is_denied ? "Permission denied: " : "") + printable(failure.what()),
          "text/plain; charset=utf-8"};
}

}  // namespace

http::Service service() {
  http::Service nomad{"/v1", {}, in_plain_text};
  const auto shared = std::make_shared<Shared>();
  for (const auto& way : ways) {
    const auto serve = [shared, route = way.serve](http::Exchange& exchange) {
      try {
        Visit visit{exchange, *shared};
        route(visit);
      } catch (const config::InputError& error) {
        throw Failure{400, error.what()};
      }
    };
    const auto pattern = nomad.prefix + std::string{way.path};
    nomad.routes.push_back({std::string{way.method}, pattern, serve});
    if (way.method == "PUT") nomad.routes.push_back({"POST", pattern, serve});
  }
  return nomad;
}

}  // namespace troupe::nomad
