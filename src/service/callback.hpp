#pragma once

#include "service/work.hpp"
#include "tree/route.hpp"

namespace interlock::service {

// What a template or a Python callback runs with.
struct Call {
  Work& work;
  tree::Cursor service;
  const Texts& variables;
  Texts& opaque;
  const tree::Allocate* allocate;
  Edit& edit;
  const tree::Node& owned;
};

// Runs the Python if there is any, and then the template.
void run_callback(const Callback& callback, const std::string& name, const Call& call);

// The edit in a user's XML or RFC 7951 text. Throws an `input` error that names `source`, the line and the
// node.
Edit read_edit(const State& state, std::string_view text, const std::string& source,
               const tree::Sighted& sighted = {});

// The edit that deletes a node, or all the entries of a list.
Edit deletion_of(const tree::Node& data, const std::string& path);

}  // namespace interlock::service
