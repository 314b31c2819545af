#include "netconf/session.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "yang/xml.hpp"

namespace interlock::netconf {
namespace {

constexpr std::string_view kDeclaration = R"(<?xml version="1.0" encoding="UTF-8"?>)";
constexpr std::string_view kBase10 = "urn:ietf:params:netconf:base:1.0";
constexpr std::string_view kBase11 = "urn:ietf:params:netconf:base:1.1";

constexpr std::string_view kReadNothing =
    R"(<get-config><source><running/></source><filter type="subtree"/></get-config>)";
constexpr std::string_view kKnockId = "0";

// A session that has been silent for longer is tried before it is used again.
constexpr Duration kTrustTime = std::chrono::seconds(2);

// For the rest of a message that has begun to come.
constexpr Duration kMessageTime = std::chrono::seconds(20);

std::string error_text(yang::Element error) {
  const std::string message = error["error-message"].word();
  std::string text = fmt::format("{}{}{}", error["error-tag"].word(), message.empty() ? "" : ": ", message);
  const yang::Element info = error["error-info"];
  if (error["error-path"]) {
    text += " at " + error["error-path"].word();
  } else if (info["bad-element"]) {
    text += " at " + info["bad-element"].word();
  }
  if (info["session-id"]) text += fmt::format(" (session {})", info["session-id"].word());
  return text;
}

void throw_errors(yang::Element reply, std::string_view operation) {
  std::vector<yang::Element> errors = reply.children("rpc-error");
  // Junos puts those of a commit inside <commit-results>.
  std::ranges::copy(reply["commit-results"].children("rpc-error"), std::back_inserter(errors));
  std::erase_if(errors, [](yang::Element error) { return error["error-severity"].word() == "warning"; });
  if (errors.empty()) return;
  const std::string_view name = operation.substr(1, operation.find_first_of(" \n/>") - 1);
  throw Refusal(errors[0]["error-tag"].word(),
                fmt::format("the device refused {}: {}{}", name, error_text(errors[0]),
                            errors.size() > 1 ? fmt::format(" (and {} more)", errors.size() - 1) : ""));
}

}  // namespace

Session::Session(std::unique_ptr<remote::Channel> channel, Deadline deadline) : channel_(std::move(channel)) {
  channel_->send(framed(fmt::format("{}<hello xmlns=\"{}\"><capabilities><capability>{}</capability>"
                                    "<capability>{}</capability></capabilities></hello>",
                                    kDeclaration, yang::kNetconfNamespace, kBase10, kBase11),
                        framing_),
                 deadline);
  const yang::XmlDocument hello = receive(deadline);
  for (const yang::Element capability : hello.root()["capabilities"].children("capability")) {
    capabilities_.push_back(capability.word());
  }
  if (capabilities_.empty()) fail(Error::Kind::unavailable, "the device did not begin with a NETCONF hello");
  if (std::ranges::count(capabilities_, kBase11) > 0) framing_ = Framing::chunks;
  if (framing_ == Framing::chunks && is_netconfd()) knock(deadline);
}

// netconfd loses a request that reaches it together with the hello, and cuts the next to that one's length.
// So the same harmless request is sent until it is answered.
void Session::knock(Deadline deadline) {
  for (Duration pause{4};; pause *= 2) {
    send(kReadNothing, kKnockId, deadline);
    try {
      return channel_->await(std::min(deadline, remote::deadline_in(pause)));
    } catch (const remote::NoAnswer&) {
      if (!channel_->open() || remote::time_until(deadline) <= Duration(0)) throw;
    }
  }
}

void Session::send(std::string_view operation, std::string_view id, Deadline deadline) {
  const std::string message = fmt::format(R"({}<rpc xmlns="{}" message-id="{}">{}</rpc>)", kDeclaration,
                                          yang::kNetconfNamespace, id, operation);
  channel_->send(framed(message, framing_), deadline);
}

yang::XmlDocument Session::receive(Deadline deadline) {
  const std::string message = receive_message(*channel_, framing_, deadline);
  trusted_until_ = remote::deadline_in(kTrustTime);
  try {
    // A banner may come before the hello, and white space before any message.
    return {std::string_view(message).substr(std::min(message.find('<'), message.size())), "its reply"};
  } catch (const Error& error) {
    throw remote::NoAnswer(fmt::format("the device sent faulty XML in {}", error.what()));
  }
}

yang::XmlDocument Session::call(std::string_view operation, Deadline deadline) {
  if (!channel_) throw remote::NoAnswer("the NETCONF session has ended");
  const std::string id = std::to_string(++last_message_);
  try {
    send(operation, id, deadline);
    yang::XmlDocument reply = receive(deadline);
    while (reply.root().name() == "notification" || reply.root().attribute("message-id") == kKnockId) {
      reply = receive(deadline);
    }
    // A device that could not read a request does not know its id.
    if (reply.root().attribute("message-id").value_or(reply.root()["rpc-error"] ? id : "") != id) {
      throw remote::NoAnswer("the device answered something that was not asked");
    }
    throw_errors(reply.root(), operation);
    return reply;
  } catch (const remote::NoAnswer&) {
    close();
    throw;
  }
}

std::optional<yang::XmlDocument> Session::listen(Deadline deadline) {
  try {
    // White space may follow an end mark, but nothing is taken before the next mark has come.
    if (framing_ == Framing::end_mark) return receive(deadline);
    channel_->await(deadline);
  } catch (const remote::NoAnswer&) {
    if (!channel_->open() || remote::time_until(deadline) > Duration(0)) throw;
    return std::nullopt;
  }
  return receive(remote::deadline_in(kMessageTime));
}

bool Session::offers(std::string_view capability) const {
  const std::string name = fmt::format("netconf:capability:{}", capability);
  return std::ranges::any_of(capabilities_, [&](std::string_view uri) {
    return uri.starts_with("urn:ietf:params:") && uri.substr(0, uri.find('?')).ends_with(name);
  });
}

bool Session::is_netconfd() const {
  return std::ranges::any_of(
      capabilities_, [](std::string_view uri) { return uri.find("module=yuma") != std::string_view::npos; });
}

bool Session::usable(Deadline deadline) {
  if (!channel_ || !channel_->open()) return false;
  if (remote::time_until(trusted_until_) < Duration(0)) {
    call(kReadNothing, deadline);
  }
  return true;
}

}  // namespace interlock::netconf
