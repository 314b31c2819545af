#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "netconf/framing.hpp"
#include "remote/connections.hpp"
#include "yang/schema.hpp"
#include "yang/xml_document.hpp"

namespace interlock::netconf {

using remote::Deadline;

inline constexpr int kNetconfPort = 830;

// The device answered with <rpc-error>.
class Refusal : public Error {
 public:
  Refusal(std::string tag, const std::string& message) : Error(Kind::failed, message), tag_(std::move(tag)) {}

  const std::string& tag() const { return tag_; }

 private:
  std::string tag_;
};

// A NETCONF session (RFC 6241). Destroying it ends it, on which the device drops its locks and reverts its
// unconfirmed commit. One thread at a time.
class Session : public remote::Connection {
 public:
  // Exchanges hellos.
  Session(std::unique_ptr<remote::Channel> channel, Deadline deadline);

  // Sends one operation, such as "<commit/>", and returns the <rpc-reply>. Throws Refusal, or NoAnswer, after
  // which the session is closed.
  yang::XmlDocument call(std::string_view operation, Deadline deadline);

  // The next message that the device sends unasked, if one begins in time. Throws NoAnswer if the session
  // ends.
  std::optional<yang::XmlDocument> listen(Deadline deadline);

  // For a standard capability, such as "candidate:1.0".
  bool offers(std::string_view capability) const;
  bool is_netconfd() const;
  const std::vector<std::string>& capabilities() const { return capabilities_; }

  void close() { channel_.reset(); }
  bool usable(Deadline deadline) override;

  // Of the device's schema, which is asked for once in a session.
  std::vector<yang::Module> modules;
  std::string schema_name;

 private:
  void knock(Deadline deadline);
  void send(std::string_view operation, std::string_view id, Deadline deadline);
  yang::XmlDocument receive(Deadline deadline);

  std::unique_ptr<remote::Channel> channel_;
  Framing framing_ = Framing::end_mark;
  std::vector<std::string> capabilities_;
  std::uint64_t last_message_ = 0;
  Deadline trusted_until_;
};

}  // namespace interlock::netconf
