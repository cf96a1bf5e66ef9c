#include "runtime/link/trust/certificate.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include <array>
#include <ctime>

#include "runtime/link/trust/crypto.hpp"

namespace troupe::link {
namespace {

template <class T, class Free>
auto own(T* made, Free free) {
  require(made != nullptr, "make a part of a certificate");
  return std::unique_ptr<T, Free>{made, free};
}

auto reading(std::string_view text) {
  return own(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())),
             BIO_free);
}

template <class Write>
std::string written_by(Write write) {
  const auto out = own(BIO_new(BIO_s_mem()), BIO_free);
  require(write(out.get()) == 1, "write PEM");
  char* text = nullptr;
  const auto size = BIO_get_mem_data(out.get(), &text);
  return {text, static_cast<size_t>(size)};
}

/// Without it, OpenSSL would ask the terminal.
int no_password(char*, int, int, void*) { return -1; }

template <class Digest>
std::string digest_of(const X509* certificate, Digest digest) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  require(digest(certificate, EVP_sha256(), bytes.data(), nullptr) == 1, "take a fingerprint");
  return to_hex(bytes);
}

Instant instant_of(const ASN1_TIME* time) {
  std::tm parts{};
  require(ASN1_TIME_to_tm(time, &parts) == 1, "read a certificate's dates");
  return Instant{std::chrono::seconds{::timegm(&parts)}};
}

void set_time(ASN1_TIME* time, Instant instant) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(instant).time_since_epoch();
  require(ASN1_TIME_set(time, seconds.count()) != nullptr, "date a certificate");
}

void set_role(X509* certificate, Role role) {
  const auto add = [&](int kind, const char* value) {
    const auto extension =
        own(X509V3_EXT_nconf_nid(nullptr, nullptr, kind, value), X509_EXTENSION_free);
    require(X509_add_ext(certificate, extension.get(), -1) == 1, "limit a certificate's use");
  };
  if (role == Role::authority) {
    add(NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
    return add(NID_key_usage, "critical,keyCertSign");
  }
  add(NID_basic_constraints, "critical,CA:FALSE");
  add(NID_key_usage, "critical,digitalSignature");
  add(NID_ext_key_usage, role == Role::controller ? "serverAuth" : "clientAuth");
}

/// Without an `issuer`, it is its own.
Certificate signed_certificate(const CertificateTerms& terms, EVP_PKEY* holder, const Key& signer,
                               const X509* issuer) {
  Certificate certificate{X509_new()};
  auto* made = certificate.get();
  auto* subject = X509_get_subject_name(made);
  const auto serial = own(BN_new(), BN_free);
  // With its type spelled out, a name may be longer than X.520's 64 characters.
  const auto* name = reinterpret_cast<const unsigned char*>(terms.name.c_str());
  require(X509_set_version(made, X509_VERSION_3) == 1 &&
              BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
              BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(made)) != nullptr &&
              X509_NAME_add_entry_by_NID(subject, NID_commonName, V_ASN1_UTF8STRING, name, -1, -1,
                                         0) == 1 &&
              X509_set_issuer_name(made, issuer ? X509_get_subject_name(issuer) : subject) == 1 &&
              X509_set_pubkey(made, holder) == 1,
          "fill in a certificate");
  set_time(X509_getm_notBefore(made), terms.from);
  set_time(X509_getm_notAfter(made), terms.from + terms.lifetime);
  set_role(made, terms.role);
  require(X509_sign(made, signer.get(), EVP_sha256()) > 0, "sign a certificate");
  return certificate;
}

}  // namespace

Key::Key(EVP_PKEY* owned) : key_{owned, EVP_PKEY_free} {
  require(owned != nullptr, "make or read a key");
}

Key Key::generate() { return Key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")}; }

Key Key::from_pem(std::string_view pem) {
  return Key{PEM_read_bio_PrivateKey(reading(pem).get(), nullptr, no_password, nullptr)};
}

std::string Key::pem() const {
  return written_by([&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

Certificate::Certificate(X509* owned) : certificate_{owned, X509_free} {
  require(owned != nullptr, "make or read a certificate");
}

Certificate Certificate::from_pem(std::string_view pem) {
  return Certificate{PEM_read_bio_X509(reading(pem).get(), nullptr, no_password, nullptr)};
}

std::string Certificate::pem() const {
  return written_by([&](BIO* out) { return PEM_write_bio_X509(out, get()); });
}

std::string Certificate::name() const {
  const auto* subject = X509_get_subject_name(get());
  const int place = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (place < 0) return {};
  const auto* text = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place));
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(text)),
          static_cast<size_t>(ASN1_STRING_length(text))};
}

std::string Certificate::fingerprint() const { return digest_of(get(), X509_digest); }
std::string Certificate::key_fingerprint() const { return digest_of(get(), X509_pubkey_digest); }

Instant Certificate::issued_at() const { return instant_of(X509_get0_notBefore(get())); }
Instant Certificate::expires_at() const { return instant_of(X509_get0_notAfter(get())); }
Instant Certificate::renewal_at() const { return issued_at() + (expires_at() - issued_at()) / 3; }

bool Certificate::is_issued_by(const Certificate& authority, Role role) const {
  const auto trusted = own(X509_STORE_new(), X509_STORE_free);
  const auto check = own(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  const int purpose = role == Role::controller ? X509_PURPOSE_SSL_SERVER : X509_PURPOSE_SSL_CLIENT;
  require(X509_STORE_add_cert(trusted.get(), authority.get()) == 1 &&
              X509_STORE_CTX_init(check.get(), trusted.get(), get(), nullptr) == 1 &&
              X509_STORE_CTX_set_purpose(check.get(), purpose) == 1,
          "check a certificate");
  X509_STORE_CTX_set_flags(check.get(), X509_V_FLAG_NO_CHECK_TIME);
  const bool is_sound = X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  return is_sound;
}

bool Certificate::is_for(const Key& key) const {
  const bool matches = X509_check_private_key(get(), key.get()) == 1;
  ERR_clear_error();
  return matches;
}

Credentials Credentials::self_signed(const CertificateTerms& terms) {
  const auto key = Key::generate();
  return {key, signed_certificate(terms, key.get(), key, nullptr)};
}

Certificate Credentials::issue(const CertificateTerms& terms, const Certificate& holder) const {
  return signed_certificate(terms, X509_get0_pubkey(holder.get()), key, certificate.get());
}

}  // namespace troupe::link
