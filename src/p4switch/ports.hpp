#pragma once

#include <optional>
#include <string>
#include <vector>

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

// Puts the switch between an interface and the host's network stack for as long as it lives. The interface
// takes the name `wire`, and a tap takes over its name, its addresses and its place in the routing daemons'
// eyes.
class Splice {
 public:
  Splice(std::string name, std::string wire);
  Splice(const Splice&) = delete;
  Splice& operator=(const Splice&) = delete;
  ~Splice() { restore(); }

  const Port& outside() const { return *outside_; }
  const Port& inside() const { return *inside_; }

 private:
  void restore();

  std::string name_, wire_;
  std::string arp_ignore_;
  std::string undoing_;  // Commands for `ip`.
  std::optional<Port> outside_, inside_;
};

}  // namespace interlock::p4switch
