#pragma once

// Keys and X.509 certificates. Both are immutable and cheap to copy. Failures throw CryptoError.

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "protocol/records/time.hpp"

namespace troupe::link {

/// What a certificate is good for. A node's cannot stand in for a controller's.
enum class Role { authority, controller, node };

class Key {
 public:
  /// A private key on P-256.
  static Key generate();
  static Key from_pem(std::string_view pem);

  std::string pem() const;
  EVP_PKEY* get() const { return key_.get(); }

 private:
  explicit Key(EVP_PKEY* owned);

  std::shared_ptr<EVP_PKEY> key_;
};

class Certificate {
 public:
  /// Only to be assigned to.
  Certificate() = default;
  explicit Certificate(X509* owned);
  static Certificate from_pem(std::string_view pem);

  std::string pem() const;
  std::string name() const;
  /// SHA-256 in hex: of the whole certificate, and of its public key.
  std::string fingerprint() const;
  std::string key_fingerprint() const;
  Instant issued_at() const;
  Instant expires_at() const;
  /// After a third of its life.
  Instant renewal_at() const;

  /// Reads no clock: only the issuer judges a certificate's age, so clocks need not agree.
  bool is_issued_by(const Certificate& authority, Role role) const;
  bool is_for(const Key& key) const;

  X509* get() const { return certificate_.get(); }

 private:
  std::shared_ptr<X509> certificate_;
};

struct CertificateTerms {
  std::string name;
  Role role = Role::node;
  Instant from;
  Duration lifetime{};
};

struct Credentials {
  Key key;
  Certificate certificate;

  /// A new key, which vouches for itself.
  static Credentials self_signed(const CertificateTerms& terms);
  /// Signs a certificate for the public key of `holder`.
  Certificate issue(const CertificateTerms& terms, const Certificate& holder) const;
};

}  // namespace troupe::link
