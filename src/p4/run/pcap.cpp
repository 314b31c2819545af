#include "p4/run/pcap.hpp"

#include <algorithm>
#include <cstdint>

#include "base/error.hpp"

namespace interlock::p4 {
namespace {

constexpr std::string_view kSectionStart = "\n\r\r\n";

struct CaptureReader {
  std::string_view slice(std::size_t at, std::size_t size) const {
    if (at + size > rest.size()) reject("{}: the capture is damaged or cut short", file);
    return rest.substr(at, size);
  }

  std::uint32_t number(std::size_t at, std::size_t size = 4) const {
    const std::string_view bytes = slice(at, size);
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < size; ++i)
      value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : size - 1 - i]);
    return value;
  }

  void require_ethernet(std::uint32_t link) const {
    if (link != 1)
      reject("{}: its link type is {}, not Ethernet; capture on one interface, not on `any`", file, link);
  }

  void frame(std::size_t at, std::size_t captured, std::size_t length) const {
    constexpr std::size_t kMaxFrame = 1 << 18;
    if (length > kMaxFrame) reject("{}: a frame claims {} bytes", file, length);
    constexpr std::size_t kHeaders = 96;  // Zeroes in the place of headers would take another path.
    if (captured < std::min(length, kHeaders)) {
      reject("{}: only {} bytes of a frame of {} were captured; capture at least {}", file, captured, length,
             kHeaders);
    }
    std::string bytes(slice(at, captured));
    bytes.resize(std::max(captured, length));
    visit(std::move(bytes));
  }

  void read_classic() {
    big_endian = rest[0] == '\xa1';
    require_ethernet(number(20) & 0xFFFF);
    for (rest.remove_prefix(24); !rest.empty(); rest.remove_prefix(16 + number(8)))
      frame(16, number(8), number(12));
  }

  void read_blocks() {
    enum : std::uint32_t { kInterface = 1, kSimplePacket = 3, kEnhancedPacket = 6 };
    while (!rest.empty()) {
      if (rest.starts_with(kSectionStart)) big_endian = slice(8, 1) == "\x1a";
      const std::size_t size = slice(0, number(4)).size();
      if (size < 12) reject("{}: the capture is damaged", file);
      if (number(0) == kInterface) require_ethernet(number(8, 2));
      if (number(0) == kEnhancedPacket) frame(28, number(20), number(24));
      if (number(0) == kSimplePacket) frame(12, std::min<std::size_t>(number(8), size - 16), number(8));
      rest.remove_prefix(size);
    }
  }

  std::string_view rest, file;
  const std::function<void(std::string)>& visit;
  bool big_endian = false;
};

}  // namespace

bool is_capture(std::string_view bytes) {
  return bytes.starts_with(kSectionStart) || bytes.starts_with("\xa1\xb2") ||
         (bytes.size() >= 4 && bytes.substr(2, 2) == "\xb2\xa1");
}

void for_each_frame(std::string_view bytes, std::string_view file,
                    const std::function<void(std::string)>& visit) {
  CaptureReader reader{bytes, file, visit};
  bytes.starts_with(kSectionStart) ? reader.read_blocks() : reader.read_classic();
}

}  // namespace interlock::p4
