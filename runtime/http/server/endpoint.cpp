#include "runtime/http/server/endpoint.hpp"

#include <openssl/ssl.h>
#include <unistd.h>

#include "runtime/link/trust/crypto.hpp"
#include "runtime/posix/whereabouts.hpp"

namespace troupe::http {
namespace {

auto stamps_of(const TlsFiles& files) {
  std::error_code missing;
  return std::pair{std::filesystem::last_write_time(files.certificate, missing),
                   std::filesystem::last_write_time(files.key, missing)};
}

int give_no_password(char*, int, int, void*) { return 0; }

std::shared_ptr<SSL_CTX> load_tls(const TlsFiles& files) {
  for (const auto* path : {&files.certificate, &files.key}) {
    if (::access(path->c_str(), R_OK) != 0) throw_errno("cannot read " + *path);
  }
  std::shared_ptr<SSL_CTX> made{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  auto* context = made.get();
  link::require(context != nullptr && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) == 1,
                "set up TLS");
  SSL_CTX_set_default_passwd_cb(context, give_no_password);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  link::require(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) == 1,
                "read a PEM certificate from " + files.certificate);
  link::require(SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
                    SSL_CTX_check_private_key(context) == 1,
                "use " + files.key + " as the unencrypted PEM key of " + files.certificate);
  return made;
}

bool is_loopback(std::string_view address) {
  return address.starts_with("127.") || address.starts_with("::ffff:127.") || address == "::1";
}

}  // namespace

Endpoint::Endpoint(const link::HostPort& address, std::optional<TlsFiles> files)
    : files_{std::move(files)},
      stamps_{files_ ? stamps_of(*files_) : Stamps{}},
      tls_{files_ ? load_tls(*files_) : nullptr},
      socket_{link::listen_on(address)} {
  const auto bound = link::local_address(socket());
  if (!tls_ && !is_loopback(bound)) {
    throw std::runtime_error{address.text() +
                             " is not a loopback address, and tokens must not cross a network in "
                             "the clear; for TLS, give --http-cert FILE and --http-key FILE"};
  }
  auto reached_at = address;
  if (bound == "0.0.0.0" || bound == "::") reached_at.host = own_host_name();
  url_ = (tls_ ? "https://" : "http://") + reached_at.text();
}

std::shared_ptr<SSL_CTX> Endpoint::tls(const Complain& complain) {
  if (!files_) return nullptr;
  const auto stamps = stamps_of(*files_);
  try {
    if (std::exchange(stamps_, stamps) != stamps) tls_ = load_tls(*files_);
  } catch (const std::runtime_error& error) {
    complain(error.what() + std::string{"; the earlier certificate stays in use"});
  }
  return tls_;
}

}  // namespace troupe::http
