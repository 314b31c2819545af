#include "p4switch/ports.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include <array>
#include <cstring>
#include <system_error>

#include "base/error.hpp"
#include "p4/run/hashes.hpp"

namespace interlock::p4switch {
namespace {

[[noreturn]] void reject_interface(const std::string& name) {
  reject("cannot open the interface {}: {}", name, std::generic_category().message(errno));
}

// A program must see the packet as a wire would carry it.
void finish_checksum(Frame& frame) {
  const Offload offload = std::exchange(frame.offload, {});
  const std::size_t at = offload.checksum_start + offload.checksum_offset;
  if ((offload.flags & 1) == 0 || at + 2 > frame.bytes.size()) return;
  const std::uint16_t sum =
      p4::ones_complement_sum(std::string_view(frame.bytes).substr(offload.checksum_start));
  const std::uint16_t checksum = htons(sum == 0xFFFF ? sum : ~sum);
  std::memcpy(&frame.bytes[at], &checksum, 2);
}

// The kernel takes the outer VLAN tag off a frame, and reports it beside it.
void restore_tag(Frame& frame, msghdr& message) {
  const cmsghdr* extra = CMSG_FIRSTHDR(&message);
  if (extra == nullptr || frame.bytes.size() < ETH_HLEN) return;
  tpacket_auxdata details{};
  std::memcpy(&details, CMSG_DATA(extra), sizeof details);
  if ((details.tp_status & TP_STATUS_VLAN_VALID) == 0) return;
  const std::array tag = {htons(details.tp_vlan_tpid), htons(details.tp_vlan_tci)};
  frame.bytes.insert(2 * ETH_ALEN, reinterpret_cast<const char*>(tag.data()), sizeof tag);
  frame.offload.checksum_start += sizeof tag;
}

}  // namespace

Port Port::on_interface(const std::string& name) {
  Descriptor file(socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!file) reject_interface(name);
  const int index = static_cast<int>(if_nametoindex(name.c_str()));
  if (index == 0) reject_interface(name);
  const int on = 1;
  const int buffer_bytes = 8 << 20;
  const packet_mreq everything = {.mr_ifindex = index, .mr_type = PACKET_MR_PROMISC};
  const sockaddr_ll address = {
      .sll_family = AF_PACKET, .sll_protocol = htons(ETH_P_ALL), .sll_ifindex = index};
  setsockopt(file.get(), SOL_SOCKET, SO_RCVBUFFORCE, &buffer_bytes, sizeof buffer_bytes);
  for (const int option : {PACKET_VNET_HDR, PACKET_AUXDATA, PACKET_IGNORE_OUTGOING}) {
    if (setsockopt(file.get(), SOL_PACKET, option, &on, sizeof on) != 0) reject_interface(name);
  }
  if (setsockopt(file.get(), SOL_PACKET, PACKET_ADD_MEMBERSHIP, &everything, sizeof everything) != 0 ||
      bind(file.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    reject_interface(name);
  }
  return {std::move(file), true};
}

Port Port::as_new_interface(const std::string& name) {
  Descriptor file(open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC));
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_flags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR;
  if (!file || ioctl(file.get(), TUNSETIFF, &request) != 0) reject_interface(name);
  return {std::move(file), false};
}

std::optional<Frame> Port::receive() const {
  static thread_local std::array<char, 1 << 17> buffer;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(tpacket_auxdata))> extra{};
  Frame frame;
  std::array parts = {iovec{&frame.offload, sizeof frame.offload}, iovec{buffer.data(), buffer.size()}};
  msghdr message = {.msg_iov = parts.data(),
                    .msg_iovlen = parts.size(),
                    .msg_control = extra.data(),
                    .msg_controllen = extra.size()};
  const ssize_t size =
      is_socket_ ? recvmsg(file_.get(), &message, 0) : readv(file_.get(), parts.data(), parts.size());
  if (size < static_cast<ssize_t>(sizeof frame.offload)) return std::nullopt;
  frame.bytes.assign(buffer.data(), size - sizeof frame.offload);
  if (is_socket_) restore_tag(frame, message);
  if (frame.offload.segmentation == 0) finish_checksum(frame);
  return frame;
}

bool Port::send(const Frame& frame) const {
  Offload offload = frame.offload;
  const std::array parts = {iovec{&offload, sizeof offload},
                            iovec{const_cast<char*>(frame.bytes.data()), frame.bytes.size()}};
  return writev(file_.get(), parts.data(), parts.size()) >= 0;
}

}  // namespace interlock::p4switch
