#pragma once

#include <span>

#include "base/json_writer.hpp"
#include "engine/task.hpp"

// A task's effects are its writes as a dry run shows and saves them. With Options::expect, each is compared
// with the next one expected before it happens; a difference dooms the task and throws a `refused` error.

namespace interlock::engine {

void note_edit(Task& task, const std::string& op, std::span<const network::Change> changes);

// A device function, once its commands are known.
void note_commands(Task& task, const Step& step);

// Throws if an expected effect has not happened.
void require_all_expected(Task& task);

// {"device", "link" or "resource", "change", "before", "after"}, with a config tree as "config_before" and
// "config_after". Other notes are Interlock's own, and are left out.
void write_change(JsonWriter& out, const network::Change& change);

}  // namespace interlock::engine
