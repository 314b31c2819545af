#include "client/client.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.hpp"
#include "base/process.hpp"

namespace interlock::client {
namespace {

// A server that is leaving keeps the workspace until its device calls have ended.
constexpr std::chrono::minutes kStartTimeout{5};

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

Client Client::connect(const workspace::Workspace& workspace, const Path& program) {
  const auto deadline = std::chrono::steady_clock::now() + kStartTimeout;
  for (Duration pause(0); std::chrono::steady_clock::now() < deadline;
       pause = std::min(pause * 2 + Duration(2), Duration(500))) {
    std::this_thread::sleep_for(pause);
    if (auto client = connect_if_running(workspace)) return std::move(*client);
    workspace.settings();  // A fault in them is the user's input, and is reported as that.
    start_server(workspace, program);
  }
  fail(Error::Kind::unavailable, "a server has {} but does not answer; see .interlock/server.log",
       workspace.root().string());
}

std::optional<Client> Client::connect_if_running(const workspace::Workspace& workspace) {
  std::unique_ptr<Connection> connection = Connection::open(workspace.socket().path);
  if (!connection) return std::nullopt;
  return Client(workspace, std::move(connection));
}

std::string Client::call(std::string_view method, std::string_view path, std::string_view body) {
  Connection::Response response = connection_->exchange(method, fmt::format("/api/v1{}", path), body);
  if (response.status != 200) throw_if_error(Json::parse(response.body));
  return std::move(response.body);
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
  return post("/tasks", with_environment(std::move(fields))).at("id");
}

Json with_environment(Json fields) {
  fields["environment"] = own_environment();
  return fields;
}

std::string url_escaped(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text) {
    escaped += std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' ? std::string(1, c)
                                                                        : fmt::format("%{:02X}", c);
  }
  return escaped;
}

std::string task_path(std::int64_t task, std::string_view rest) {
  return fmt::format("/tasks/{}{}", task, rest);
}

void throw_if_error(const Json& answer) {
  if (const auto error = answer.find("error"); error != answer.end()) {
    throw Error(error_kind_named(error->value("kind", "")), error->at("message"));
  }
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
