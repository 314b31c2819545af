#pragma once

#include <functional>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/time.hpp"

// A switch is controlled through a Unix socket that only its owner may use. Each connection carries one JSON
// request and one reply, and the switch serves them one at a time.
namespace interlock::p4switch {

class ControlSocket {
 public:
  // Throws an `input` error if a switch listens there already, or if something else has the name.
  explicit ControlSocket(Path path);
  ControlSocket(const ControlSocket&) = delete;
  ControlSocket& operator=(const ControlSocket&) = delete;
  ~ControlSocket();

  // Serves a request, if one comes within `patience`. An exception of `answer` reaches the caller of `ask`.
  void serve(Duration patience, const std::function<Json(const Json&)>& answer) const;

 private:
  Path path_;
  Descriptor socket_;
};

// Throws an `input` error if the switch refused the request or did not get it, and remote::NoAnswer if it may
// have got it and did not answer.
Json ask(const Path& socket, const Json& request, Duration timeout);

}  // namespace interlock::p4switch
