#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_pkey_st;

namespace interlock::cluster {

// Authenticated encryption, by AES-256-GCM under a key that is derived from `secret`. unseal() throws an
// `unavailable` error if the box was altered, or sealed under another secret.
std::string seal(std::string_view secret, std::string_view plain);
std::string unseal(std::string_view secret, std::string_view box);

// An X25519 key pair that exists only in memory, so that others can send its maker what nobody else can read.
class Mailbox {
 public:
  Mailbox();

  const std::string& address() const { return address_; }

  static std::string letter_to(std::string_view address, std::string_view plain);
  std::string open(std::string_view letter) const;

 private:
  std::string secret_shared_with(std::string_view address) const;

  std::shared_ptr<evp_pkey_st> pair_;
  std::string address_;
};

}  // namespace interlock::cluster
