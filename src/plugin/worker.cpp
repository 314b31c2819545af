#include "plugin/worker.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "remote/templates.hpp"

namespace interlock::plugin {
namespace {

Json no_answers(const std::string& /*question*/, const std::string& /*subject*/) {
  reject("the device cannot be asked about between calls");
}

}  // namespace

Worker::Message Worker::call(const std::string& method, Message order, const Oracle& oracle,
                             Deadline deadline) {
  order.fields["method"] = method;
  order.fields["seconds"] = to_seconds(remote::time_until(deadline));
  send(std::move(order));
  return converse(oracle, deadline);
}

void Worker::await_overdue(Deadline deadline) {
  try {
    converse(no_answers, deadline);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::unavailable) throw;
  }
  sound_ = false;
}

Worker::Message Worker::converse(const Oracle& oracle, Deadline deadline) {
  Message answer = receive(deadline);
  for (; answer.fields.contains("question"); answer = receive(deadline)) {
    try {
      send({{{"value", oracle(answer.fields["question"], answer.text)}}});
    } catch (const Error& error) {
      send({Json::object(), error.what()});
    }
  }
  const std::string error = answer.fields.value("error", "");
  if (error == "refused") throw Error(Error::Kind::refused, answer.text);
  if (!error.empty()) sound_ = false;
  if (error == "lost") throw remote::NoAnswer(answer.text);
  if (!error.empty()) throw Error(Error::Kind::failed, answer.text);
  dialect = answer.fields.at("dialect");
  return answer;
}

// The worker is waiting for this, so the write cannot block for long.
void Worker::send(Message message) {
  message.fields["size"] = message.text.size();
  const std::string bytes = fmt::format("{}\n{}", to_text(message.fields), message.text);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (count < 0) return;  // The receive that follows reports it.
    rest.remove_prefix(count);
  }
}

Worker::Message Worker::receive(Deadline deadline) {
  const auto more = [&] {
    pollfd watch = {socket_.get(), POLLIN, 0};
    const long left = std::clamp<long>(remote::time_until(deadline).count(), 0, INT_MAX);
    overdue_ = TEMP_FAILURE_RETRY(::poll(&watch, 1, static_cast<int>(left))) == 0;
    if (overdue_) throw remote::NoAnswer("timed out waiting for the device");
    std::array<char, 65536> buffer;
    const ssize_t count = TEMP_FAILURE_RETRY(::read(socket_.get(), buffer.data(), buffer.size()));
    sound_ = count > 0 && received_.size() < kMaxProcessOutput;
    if (!sound_)
      throw remote::NoAnswer(count > 0 ? "the driver's answer is too long" : "the driver's process ended");
    received_.append(buffer.data(), count);
  };
  while (received_.find('\n') == std::string::npos) more();
  const std::size_t start = received_.find('\n') + 1;
  Message message = {parse_json(received_.substr(0, start), "the driver's answer")};
  const std::size_t size = message.fields.at("size");
  while (received_.size() < start + size) more();
  message.text = received_.substr(start, size);
  received_.erase(0, start + size);
  return message;
}

bool Worker::usable(Deadline deadline) {
  return sound_ && !overdue_ && call("alive", {}, no_answers, deadline).fields["alive"] == true;
}

Nursery::~Nursery() { stop(); }

// Gives it the time to remove its socket.
void Nursery::stop() {
  if (!parent_) return;
  parent_->process().input.close();
  parent_->process().wait(std::chrono::seconds(1));
  parent_.reset();
}

std::unique_ptr<Worker> Nursery::start(const device::Access& access, Deadline deadline) {
  const std::scoped_lock lock(mutex_);
  const Launch launch = remote::python_module(access, "interlock.drivers");
  if (!parent_ || parent_->process().wait(Duration(0)) || command_ != launch.arguments) {
    stop();
    auto parent = std::make_unique<remote::Channel>(launch, "the host of Python drivers");
    socket_path_ = parent->receive_until("\n", deadline);
    parent_ = std::move(parent);
    command_ = launch.arguments;
  }
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address = {.sun_family = AF_UNIX};
  socket_path_.copy(address.sun_path, sizeof address.sun_path - 1);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    stop();
    fail_system("cannot reach the host of Python drivers");
  }
  return std::make_unique<Worker>(std::move(socket));
}

}  // namespace interlock::plugin
