#include "yang/digest.hpp"

#include <fmt/format.h>
#include <openssl/hmac.h>

#include <array>

namespace interlock::yang {

std::string digest(std::string_view text, std::string_view key) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(), bytes.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(bytes.begin(), bytes.begin() + 16, ""));
}

}  // namespace interlock::yang
