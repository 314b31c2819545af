#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "client/connection.hpp"
#include "interlock/error.hpp"
#include "workspace/workspace.hpp"

namespace interlock::client {

// Calls a workspace's server, over one connection, from one thread at a time.
// Paths follow /api/v1. An error answer is thrown as the Error that it describes.
class Client {
 public:
  // Starts a server with `program`, the interlock command, if the workspace has none.
  static Client connect(const workspace::Workspace& workspace, const Path& program);

  static std::optional<Client> connect_if_running(const workspace::Workspace& workspace);

  const workspace::Workspace& workspace() const { return workspace_; }

  Json get(std::string_view path);
  Json post(std::string_view path, const Json& body);

  // The same as JSON text, for what is too large to be worth parsing.
  std::string get_text(std::string_view path);
  std::string post_text(std::string_view path, std::string_view body);

  // Begins a task, given the fields of POST /tasks, and returns its id. The task uses this process's
  // environment, and fails if this client is destroyed before it has ended or begun another.
  std::int64_t begin_task(Json fields);

 private:
  Client(workspace::Workspace workspace, std::unique_ptr<Connection> connection)
      : workspace_(std::move(workspace)), connection_(std::move(connection)) {}

  std::string call(std::string_view method, std::string_view path, std::string_view body);

  workspace::Workspace workspace_;
  std::unique_ptr<Connection> connection_;
};

// Adds this process's environment to a request that will reach devices: secrets and the ssh agent are found
// in it.
Json with_environment(Json fields);

// Text as one segment of a path, or one value of a query.
std::string url_escaped(std::string_view text);

// "/tasks/ID" and then `rest`.
std::string task_path(std::int64_t task, std::string_view rest = "");

// Throws the error in a JSON object's "error" member, if it has one.
void throw_if_error(const Json& answer);

// The error that a task's report amounts to. Nothing if it committed whole, or was a dry run that went
// through.
std::optional<Error> failure_of(const Json& task);

}  // namespace interlock::client
