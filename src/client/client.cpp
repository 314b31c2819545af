#include "client/client.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.hpp"
#include "base/process.hpp"

namespace interlock::client {
namespace {

// A server that is leaving keeps the workspace until its device calls have ended.
constexpr std::chrono::minutes kStartTimeout{5};

constexpr std::chrono::seconds kConnectTimeout{15};
constexpr std::chrono::seconds kProbeTimeout{2};  // For one of several servers.
constexpr std::chrono::seconds kTakeoverTimeout{15};
constexpr Duration kRatePause{200};
constexpr double kLeaseSeconds = 60;

void start_server(const workspace::Workspace& workspace, const Path& program) {
  using enum Launch::Stream;
  Process starter({.arguments = {program, "-C", workspace.root(), "serve", "--on-demand"},
                   .input = discard,
                   .output = discard});
  const std::string complaint = read_all(starter.errors, "the server's messages");
  starter.wait(kStartTimeout);
  if (complaint.empty()) return;
  const std::size_t start = complaint.find(": ") + 2;
  fail(Error::Kind::unavailable, "cannot start the server: {}",
       complaint.substr(start, complaint.size() - start - 1));
}

}  // namespace

Client Client::connect(const Address& address, const Path& program) {
  const auto began = std::chrono::steady_clock::now();
  const auto waited = [&] { return std::chrono::steady_clock::now() - began; };
  for (Duration pause(0); waited() < kStartTimeout;
       pause = std::min(pause * 2 + Duration(2), Duration(500))) {
    std::this_thread::sleep_for(pause);
    if (address.is_remote()) {
      try {
        return connect_to_leader(address);
      } catch (const Error& error) {
        if (error.kind() != Error::Kind::unavailable || address.servers.size() == 1 ||
            waited() > kTakeoverTimeout)
          throw;
      }
    } else if (auto client = connect_if_running(address)) {
      return std::move(*client);
    } else if (address.may_start) {
      start_server(*address.workspace, program);
    } else {
      fail(Error::Kind::unavailable,
           "no server runs here, and none is started since interlock.yaml names a team's");
    }
  }
  fail(Error::Kind::unavailable, "a server has {} but does not answer; see .interlock/server.log",
       address.workspace->root().string());
}

Client Client::connect_to_leader(const Address& address) {
  const bool alone = address.servers.size() == 1;
  std::vector<std::string> faults;
  for (const http::Origin& server : address.servers) {
    try {
      auto channel = http::Channel::open(server, address.authority, alone ? kConnectTimeout : kProbeTimeout);
      if (alone || channel->exchange("GET", "/healthz", "", "", kProbeTimeout).status == 200)
        return {address, std::move(channel), server.url()};
      faults.push_back(server.url() + " does not lead");
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::unavailable) throw;
      faults.emplace_back(error.what());
    }
  }
  fail(Error::Kind::unavailable, "{}", fmt::join(faults, "; "));
}

std::optional<Client> Client::connect_if_running(const Address& address) {
  if (!address.is_remote()) {
    auto channel = http::Channel::open(address.workspace->socket().path);
    return channel ? std::optional(Client(address, std::move(channel))) : std::nullopt;
  }
  try {
    return connect_to_leader(address);
  } catch (const Error&) {
    return std::nullopt;
  }
}

const workspace::Workspace& Client::workspace() const {
  if (!address_.workspace)
    reject("this command needs a workspace's files: run it in one, or name one with -C");
  return *address_.workspace;
}

std::string Client::call(std::string_view method, std::string_view path, std::string_view body) {
  const std::string target = fmt::format("/api/v1{}", path);
  const std::string headers =
      address_.token.empty() ? "" : fmt::format("Authorization: Bearer {}\r\n", address_.token);
  for (;; std::this_thread::sleep_for(kRatePause)) {
    http::Channel::Answer answer = channel_->exchange(method, target, headers, body);
    if (answer.status == 200) return std::move(answer.body);
    if (answer.status == 429) continue;  // It was not served.
    throw_if_error(Json::parse(answer.body, nullptr, false));
    fail(Error::Kind::unavailable, "{} answered with the status {}", url_, answer.status);
  }
}

std::string Client::get_text(std::string_view path) { return call("GET", path, ""); }

std::string Client::post_text(std::string_view path, std::string_view body) {
  return call("POST", path, body);
}

Json Client::get(std::string_view path) { return Json::parse(get_text(path)); }

Json Client::post(std::string_view path, const Json& body) {
  return Json::parse(post_text(path, to_text(body)));
}

std::int64_t Client::begin_task(Json fields) {
  fields["attach"] = true;
  const double lease = fields.emplace("lease", kLeaseSeconds).first.value();
  const std::int64_t id = Json::parse(post_as_user("/tasks", std::move(fields))).at("id");
  if (address_.is_remote() && !heartbeat_)
    heartbeat_ = std::make_unique<Heartbeat>(address_, from_seconds(lease));
  if (heartbeat_) heartbeat_->beat_for(id);
  return id;
}

std::string Client::post_as_user(std::string_view path, Json fields) {
  if (!address_.is_remote() && address_.token.empty()) fields["environment"] = own_environment();
  return post_text(path, to_text(fields));
}

Json Client::list_tasks(std::optional<std::int64_t> most) {
  constexpr std::int64_t kPage = 10'000;
  Json tasks = Json::array();  // Newest first.
  std::string before;
  for (std::int64_t wanted = most.value_or(std::numeric_limits<std::int64_t>::max()); wanted > 0;) {
    Json page = get(fmt::format("/tasks?limit={}{}", std::min(wanted, kPage), before));
    wanted -= std::ssize(page["tasks"]);
    std::move(page["tasks"].rbegin(), page["tasks"].rend(), std::back_inserter(tasks));
    if (!page.contains("next")) break;
    before = "&before=" + to_text(page["next"]);
  }
  std::reverse(tasks.begin(), tasks.end());
  return {{"tasks", std::move(tasks)}};
}

std::string task_path(std::int64_t task, std::string_view rest) {
  return fmt::format("/tasks/{}{}", task, rest);
}

void throw_if_error(const Json& answer) {
  const auto error = answer.find("error");
  if (error == answer.end() || !error->contains("message")) return;  // A proxy may have errors of its own.
  const std::string kind = error->value("kind", "");
  throw Error(kind == "unauthorized" || kind == "forbidden" ? Error::Kind::refused : error_kind_named(kind),
              error->at("message"));
}

std::optional<Error> failure_of(const Json& task) {
  if (!task.contains("failure")) return std::nullopt;
  const std::string state = task.at("state");
  const Error::Kind kind = state == "held"      ? Error::Kind::held
                           : state == "aborted" ? error_kind_named(task["failure"].value("kind", ""))
                                                : Error::Kind::failed;
  return Error(kind, fmt::format("task {} is {}: {}", task.value("id", 0L), state,
                                 task["failure"].value("message", "")));
}

}  // namespace interlock::client
