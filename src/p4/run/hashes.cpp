#include "p4/run/hashes.hpp"

#include <boost/crc.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock::p4 {
namespace {

std::uint32_t word_at(std::string_view bytes, std::size_t at) {
  return static_cast<unsigned char>(bytes[at]) << 8 |
         (at + 1 < bytes.size() ? static_cast<unsigned char>(bytes[at + 1]) : 0);
}

template <typename Crc>
std::uint64_t crc_of(std::string_view bytes) {
  Crc crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

}  // namespace

std::uint16_t ones_complement_sum(std::string_view bytes, std::uint16_t sum) {
  std::uint64_t total = sum;
  for (std::size_t at = 0; at < bytes.size(); at += 2) total += word_at(bytes, at);
  while (total > 0xFFFF) total = (total & 0xFFFF) + (total >> 16);
  return total;
}

std::uint64_t hash_by(std::string_view algorithm, std::string_view bytes) {
  const std::string name = lower_case(algorithm);
  if (name.starts_with("crc16")) return crc_of<boost::crc_16_type>(bytes);
  // The last two leave the choice of function to the target.
  if (name.starts_with("crc32") || name == "random" || name == "target_default")
    return crc_of<boost::crc_32_type>(bytes);
  if (name == "csum16" || name == "ones_complement16") return ones_complement_sum(bytes) ^ 0xFFFF;
  std::uint64_t result = 0;
  if (name == "xor16") {
    for (std::size_t at = 0; at < bytes.size(); at += 2) result ^= word_at(bytes, at);
  } else if (name == "identity") {
    for (const unsigned char byte : bytes.substr(0, 8)) result = result << 8 | byte;
  } else {
    reject("the interpreter has no hash algorithm {}", algorithm);
  }
  return result;
}

}  // namespace interlock::p4
