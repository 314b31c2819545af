#include "netconf/subscription.hpp"

#include "base/error.hpp"
#include "netconf/session.hpp"
#include "remote/ssh.hpp"

namespace interlock::netconf {
namespace {

constexpr Duration kSubscribeTime = std::chrono::seconds(20);
constexpr std::size_t kMostAtOnce = 1000;

Json content_of(yang::Element element) {
  Json object = Json::object();
  for (yang::Element child = element.first_child(); child; child = child.next_sibling()) {
    Json value = child.first_child() ? content_of(child) : Json(child.word());
    Json& member = object[std::string(child.name())];
    if (!member.is_null() && !member.is_array()) member = Json::array({member});
    (member.is_null() ? member : member.emplace_back()) = std::move(value);
  }
  return object;
}

std::string subscribe_to(const std::string& stream, const std::string& since) {
  return fmt::format(
      R"(<create-subscription xmlns="urn:ietf:params:xml:ns:netconf:notification:1.0"><stream>{}</stream>{})"
      "</create-subscription>",
      yang::escape_xml(stream),
      since.empty() ? "" : "<startTime>" + yang::escape_xml(since) + "</startTime>");
}

}  // namespace

Subscription::Subscription(std::string stream) : stream_(std::move(stream)) {}

Subscription::~Subscription() = default;

void Subscription::open(const std::string& device, const network::Attributes& attributes,
                        const std::shared_ptr<const device::Access>& access) {
  session_.reset();
  const Deadline deadline = remote::deadline_in(kSubscribeTime);
  remote::Secrets secrets(access);
  try {
    const remote::Endpoint endpoint(device, attributes, *access, secrets);
    auto session = std::make_unique<Session>(
        remote::Ssh(endpoint, kNetconfPort).open_subsystem("netconf", deadline), deadline);
    if (!session->offers("notification:1.0")) fail(Error::Kind::failed, "the device sends no notifications");
    try {
      session->call(subscribe_to(stream_, last_time_), deadline);
      repeats_ = at_last_time_;
    } catch (const Refusal&) {
      if (last_time_.empty()) throw;
      session->call(subscribe_to(stream_, ""), deadline);  // It keeps no log.
      repeats_ = 0;
    }
    session_ = std::move(session);
  } catch (const Error& error) {
    throw Error(error.kind(), secrets.mask(error.what()));
  }
}

std::vector<Notification> Subscription::receive(Duration patience) {
  std::vector<Notification> received;
  while (received.size() < kMostAtOnce) {
    std::optional<yang::XmlDocument> message;
    try {
      message = session_->listen(remote::deadline_in(received.empty() ? patience : Duration(1)));
    } catch (const remote::NoAnswer&) {
      if (received.empty()) throw;  // Otherwise the next call finds the loss.
    }
    if (!message) break;
    const std::string time = message->root()["eventTime"].word();
    yang::Element event = message->root().first_child();
    if (event.name() == "eventTime") event = event.next_sibling();
    if (message->root().name() != "notification" || !event || event.name() == "replayComplete") continue;
    if (time == last_time_ && repeats_ > 0) {
      --repeats_;
      continue;
    }
    at_last_time_ = std::exchange(last_time_, time) == time ? at_last_time_ + 1 : 1;
    repeats_ = 0;
    received.push_back({std::string(event.name()), std::string(event.xmlns()), content_of(event)});
  }
  return received;
}

}  // namespace interlock::netconf
