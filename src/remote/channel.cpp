#include "remote/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "remote/text.hpp"

namespace interlock::remote {
namespace {

constexpr std::size_t kErrorsKept = 8192;

void drain_pipe(Descriptor& pipe, std::string& into) {
  std::array<char, 65536> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(pipe.get(), buffer.data(), buffer.size()));
  if (count <= 0) return pipe.close();
  into.append(buffer.data(), count);
}

}  // namespace

Channel::Channel(const Launch& launch, std::string peer) : process_(launch), peer_(std::move(peer)) {
  ::fcntl(process_.input.get(), F_SETFL, O_NONBLOCK);
}

// Reads while it writes, since a child that cannot write may not read.
void Channel::exchange(std::string_view& unsent, Duration timeout) {
  std::array<pollfd, 3> watch = {{{unsent.empty() ? -1 : process_.input.get(), POLLOUT, 0},
                                  {process_.output.get(), POLLIN, 0},
                                  {process_.errors.get(), POLLIN, 0}}};
  ::poll(watch.data(), watch.size(), static_cast<int>(std::min<long>(timeout.count(), 60'000)));
  if (watch[0].revents != 0) {
    const ssize_t count = ::write(process_.input.get(), unsent.data(), unsent.size());
    if (count >= 0) unsent.remove_prefix(count);
    if (count < 0 && errno == EPIPE) process_.input.close();
  }
  if (watch[1].revents != 0) drain_pipe(process_.output, received_);
  if (watch[2].revents != 0) drain_pipe(process_.errors, errors_);
  if (errors_.size() > kErrorsKept) errors_.erase(0, errors_.size() - kErrorsKept);
}

void Channel::advance(std::string_view& unsent, Deadline deadline) {
  if (!process_.output) {
    std::string_view nothing;
    const Deadline last_words = deadline_in(std::chrono::seconds(1));
    while (process_.errors && time_until(last_words) > Duration(0)) exchange(nothing, Duration(100));
    const std::string_view cause = trimmed(errors_);
    throw NoAnswer(fmt::format("{} closed the connection{}{}", peer_, cause.empty() ? "" : ": ", cause));
  }
  const Duration left = time_until(deadline);
  if (left <= Duration(0)) throw NoAnswer(fmt::format("timed out waiting for {}", peer_));
  if (received_.size() - taken_ > kMaxProcessOutput) {
    throw NoAnswer(fmt::format("{} sent more than the limit of {} bytes", peer_, kMaxProcessOutput));
  }
  exchange(unsent, left);
}

void Channel::receive_more(Deadline deadline) {
  received_.erase(0, std::exchange(taken_, 0));
  std::string_view nothing;
  advance(nothing, deadline);
}

std::string Channel::take(std::size_t count, std::size_t dropped) {
  return received_.substr(std::exchange(taken_, taken_ + count + dropped), count);
}

void Channel::send(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) advance(bytes, deadline);
}

std::string Channel::receive_until(std::string_view delimiter, Deadline deadline) {
  for (std::size_t searched = 0;; receive_more(deadline)) {
    const std::string_view waiting = std::string_view(received_).substr(taken_);
    const std::size_t at = waiting.find(delimiter, searched);
    if (at != std::string_view::npos) return take(at, delimiter.size());
    searched = waiting.size() - std::min(waiting.size(), delimiter.size());
  }
}

std::string Channel::receive(std::size_t count, Deadline deadline) {
  while (received_.size() - taken_ < count) receive_more(deadline);
  return take(count, 0);
}

void Channel::await(Deadline deadline) {
  while (received_.size() == taken_) receive_more(deadline);
}

bool Channel::open() {
  std::string_view nothing;
  exchange(nothing, Duration(0));
  return static_cast<bool>(process_.output);
}

}  // namespace interlock::remote
