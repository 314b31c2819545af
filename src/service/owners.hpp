#pragma once

#include "service/state.hpp"

// Which instances claim a node. The layers only count them, so this looks through their outputs.

namespace interlock::service {

// Visits each instance that writes or removes the node or something in it, or removes something around it.
void each_owner(const State& state, const tree::Route& route,
                const std::function<void(const std::string&, const Edit&)>& visit);

// Throws the `refused` error that names `who` and the owners.
[[noreturn]] void refuse_clash(const State& state, const Clash& clash, const std::string& who);

// {"nodes": [{"path", "value", "owners", "removed_by", "unowned", "original"}]} for the node and all in it.
std::string blame(const State& state, const std::string& path);

}  // namespace interlock::service
