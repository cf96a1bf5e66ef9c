#include "runtime/link/transport/tls.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <cstring>

#include "runtime/link/trust/crypto.hpp"

namespace troupe::link {
namespace {

constexpr long most_certificate_bytes = 8 << 10;

int judge_later(X509_STORE_CTX*, void*) { return 1; }

}  // namespace

TlsContext::TlsContext(const Credentials& own, bool accepts)
    : context_{SSL_CTX_new(TLS_method()), SSL_CTX_free}, accepts_{accepts} {
  auto* context = context_.get();
  require(context != nullptr && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) == 1 &&
              SSL_CTX_set_num_tickets(context, 0) == 1 &&
              SSL_CTX_use_certificate(context, own.certificate.get()) == 1 &&
              SSL_CTX_use_PrivateKey(context, own.key.get()) == 1,
          "set up TLS");
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_cert_verify_callback(context, judge_later, nullptr);
  SSL_CTX_set_max_cert_list(context, most_certificate_bytes);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  // Messages carry their own lengths, so an end without TLS's farewell cuts none short unnoticed.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(
      context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
}

TlsContext TlsContext::for_controller(const Credentials& own, const Certificate& authority) {
  TlsContext made{own, true};
  require(SSL_CTX_add1_chain_cert(made.context_.get(), authority.get()) == 1, "set up TLS");
  return made;
}

TlsContext TlsContext::for_node(const Credentials& own) { return {own, false}; }

TlsStream::TlsStream(const TlsContext& context, Fd socket)
    : fd_{socket.get()},
      owned_{std::move(socket)},
      session_{SSL_new(context.context_.get()), SSL_free},
      awaited_{POLLIN} {
  require(session_ && SSL_set_fd(session_.get(), fd_) == 1, "begin TLS");
  context.accepts_ ? SSL_set_accept_state(session_.get()) : SSL_set_connect_state(session_.get());
  const int on = 1;
  ::setsockopt(fd_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

bool TlsStream::shake_hands() { return has_succeeded(SSL_do_handshake(session_.get())); }

size_t TlsStream::read(std::span<char> into) {
  size_t count = 0;
  return has_succeeded(SSL_read_ex(session_.get(), into.data(), into.size(), &count)) ? count : 0;
}

size_t TlsStream::write(std::string_view bytes) {
  size_t count = 0;
  return has_succeeded(SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &count)) ? count
                                                                                         : 0;
}

bool TlsStream::has_succeeded(int result) {
  if (result == 1) return true;
  const int system_error = errno;
  const int error = SSL_get_error(session_.get(), result);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) {
    awaited_ = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return false;
  }
  if (error == SSL_ERROR_SSL) throw std::runtime_error{"TLS failed: " + take_crypto_error()};
  ERR_clear_error();
  const bool has_cause = error == SSL_ERROR_SYSCALL && system_error != 0;
  throw std::runtime_error{has_cause ? std::strerror(system_error)
                                     : "the other side closed the connection"};
}

bool TlsStream::has_buffered_input() const { return SSL_pending(session_.get()) > 0; }

Certificate TlsStream::peer() const {
  return Certificate{SSL_get1_peer_certificate(session_.get())};
}

bool TlsStream::peer_is_controller_under(const std::string& authority) const {
  const auto* chain = SSL_get_peer_cert_chain(session_.get());
  if (chain == nullptr || sk_X509_num(chain) != 2) return false;
  auto* last = sk_X509_value(chain, 1);
  X509_up_ref(last);
  const Certificate issuer{last};
  return issuer.fingerprint() == authority && peer().is_issued_by(issuer, Role::controller);
}

}  // namespace troupe::link
