#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "client/address.hpp"
#include "client/heartbeat.hpp"
#include "http/channel.hpp"
#include "interlock/error.hpp"

namespace interlock::client {

// Calls a server, over one connection, from one thread at a time.
// Paths follow /api/v1. An error answer is thrown as the Error that it describes.
class Client {
 public:
  // Starts a workspace's own server with `program`, the interlock command, if need be. Of a team's servers it
  // finds the one that leads, and waits for as long as a takeover may take.
  static Client connect(const Address& address, const Path& program);

  static std::optional<Client> connect_if_running(const Address& address);

  const Address& address() const { return address_; }

  // Of the server that it reached. Empty for a workspace's own.
  const std::string& url() const { return url_; }

  // Throws an `input` error if a team server is used from outside any workspace.
  const workspace::Workspace& workspace() const;

  Json get(std::string_view path);
  Json post(std::string_view path, const Json& body);

  // The same as JSON text, for what is too large to be worth parsing.
  std::string get_text(std::string_view path);
  std::string post_text(std::string_view path, std::string_view body);

  // Begins a task, given the fields of POST /tasks, and returns its id. The task fails if this client is
  // destroyed, or cut off, before it has ended or begun another.
  std::int64_t begin_task(Json fields);

  // Posts a request that will reach devices. A workspace's own server gets this process's environment, in
  // which it finds secrets and the ssh agent.
  std::string post_as_user(std::string_view path, Json fields);

  // The latest tasks, or all, oldest first: {"tasks"}.
  Json list_tasks(std::optional<std::int64_t> most = std::nullopt);

 private:
  Client(Address address, std::unique_ptr<http::Channel> channel, std::string url = "")
      : address_(std::move(address)), channel_(std::move(channel)), url_(std::move(url)) {}

  // Throws why none could be used.
  static Client connect_to_leader(const Address& address);

  std::string call(std::string_view method, std::string_view path, std::string_view body);

  Address address_;
  std::unique_ptr<http::Channel> channel_;
  std::string url_;
  std::unique_ptr<Heartbeat> heartbeat_;
};

// "/tasks/ID" and then `rest`.
std::string task_path(std::int64_t task, std::string_view rest = "");

// Throws the error in a JSON object's "error" member, if it has one.
void throw_if_error(const Json& answer);

// The error that a task's report amounts to. Nothing if it committed whole, or was a dry run that went
// through.
std::optional<Error> failure_of(const Json& task);

}  // namespace interlock::client
