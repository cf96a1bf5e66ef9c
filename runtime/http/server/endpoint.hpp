#pragma once

#include <openssl/types.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "runtime/link/transport/sockets.hpp"

namespace troupe::http {

using Complain = std::function<void(const std::string& problem)>;

/// Both are PEM. The certificate may be followed by its chain.
struct TlsFiles {
  std::string certificate;
  std::string key;
};

/// A bound port, and what secures it.
class Endpoint {
 public:
  /// Throws if the port is busy, the files are no good, or it is off loopback and has none.
  Endpoint(const link::HostPort& address, std::optional<TlsFiles> files);

  int socket() const { return socket_.get(); }
  const std::string& url() const { return url_; }

  /// For the next connection; null without TLS. Files that have changed are read again, and while
  /// they are no good the earlier ones stay in use. For one thread.
  std::shared_ptr<SSL_CTX> tls(const Complain& complain);

 private:
  using Stamps = std::pair<std::filesystem::file_time_type, std::filesystem::file_time_type>;

  std::optional<TlsFiles> files_;
  Stamps stamps_;
  std::shared_ptr<SSL_CTX> tls_;
  Fd socket_;
  std::string url_;
};

}  // namespace troupe::http
