#include "rollout/addressing.hpp"

#include <arpa/inet.h>

#include <bit>

#include "base/error.hpp"
#include "fabric/quantity.hpp"

namespace interlock::rollout {
namespace {

constexpr int kLayerBits = std::bit_width(kMaxDeployedLayers - 1);

struct Prefix {
  std::uint32_t base;
  int length;
};

Prefix read_prefix(const std::string& text) {
  const std::size_t slash = text.find('/');
  in_addr address{};
  if (slash == std::string::npos || ::inet_pton(AF_INET, text.substr(0, slash).c_str(), &address) != 1) {
    reject("the prefix must be an IPv4 network such as 10.128.0.0/10, not {}", text);
  }
  const std::int64_t length = fabric::read_whole(text.substr(slash + 1), "the prefix's length");
  fabric::require_within(length, 4, 24, "the prefix's length");
  if (ntohl(address.s_addr) << length != 0) reject("the prefix {} has bits set beyond its length", text);
  return {ntohl(address.s_addr), static_cast<int>(length)};
}

}  // namespace

void Addressing::check(std::size_t routers) const {
  fabric::require_within(subnet_length, 16, 30, "the subnet length");
  const int needed = kLayerBits + std::bit_width(routers - 1), length = read_prefix(prefix).length;
  if (length + needed > subnet_length) {
    reject(
        "{} has no room for {} routers with a /{} each; the nearest valid choices are a /{} prefix or /{} "
        "subnets",
        prefix, routers, subnet_length, subnet_length - needed, length + needed);
  }
}

std::string Addressing::address(Id number, Id layer) const {
  const auto [base, length] = read_prefix(prefix);
  const Id block = select == "address" ? layer : 0;
  const std::uint32_t own =
      base + (block << (32 - length - kLayerBits)) + (number << (32 - subnet_length)) + 1;
  return fmt::format("{}.{}.{}.{}", own >> 24, own >> 16 & 0xff, own >> 8 & 0xff, own & 0xff);
}

}  // namespace interlock::rollout
