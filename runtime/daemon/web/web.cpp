#include "runtime/daemon/web/web.hpp"

#include <spdlog/spdlog.h>

#include "protocol/records/text.hpp"
#include "runtime/http/metrics/metrics.hpp"
#include "runtime/http/native/native.hpp"
#include "runtime/nomad/api/service.hpp"

namespace troupe {
namespace {

std::vector<http::Service> http_services() {
  return {
      http::native_service(),
      nomad::service(),
      http::metrics_service(),
  };
}

}  // namespace

std::optional<http::Endpoint> open_http_port(const Flags& flags) {
  if (!flags.http) return std::nullopt;
  std::optional<http::TlsFiles> files;
  if (flags.http_cert && flags.http_key) files = {*flags.http_cert, *flags.http_key};
  try {
    return http::Endpoint{link::HostPort::parse(*flags.http), std::move(files)};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{std::string{"--http: "} + error.what()};
  }
}

http::ServerSetup http_setup(http::Serve serve) {
  return {http_services(), std::move(serve),
          [](const std::string& problem) { spdlog::warn("http: {}", printable(problem)); }};
}

}  // namespace troupe
