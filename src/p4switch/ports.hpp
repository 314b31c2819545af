#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/files.hpp"

namespace interlock::p4switch {

// The kernel's note of the work that it has left to the hardware: a virtio_net_hdr.
struct Offload {
  std::uint8_t flags = 0, segmentation = 0;
  std::uint16_t header_length = 0, segment_size = 0, checksum_start = 0, checksum_offset = 0;
};

struct Frame {
  std::string bytes;
  Offload offload;  // Set only for a run of segments that the kernel has yet to cut up.
};

// Raw frames to and from one network interface.
class Port {
 public:
  // Both throw an `input` error that names the cause, such as a lack of privilege.
  static Port on_interface(const std::string& name);
  static Port as_new_interface(const std::string& name);  // A tap, which lasts as long as the port.

  int descriptor() const { return file_.get(); }

  // Neither blocks. A frame that cannot be sent is lost, as on a wire.
  std::optional<Frame> receive() const;
  bool send(const Frame& frame) const;

 private:
  Port(Descriptor file, bool is_socket) : file_(std::move(file)), is_socket_(is_socket) {}

  Descriptor file_;
  bool is_socket_;
};

}  // namespace interlock::p4switch
