#pragma once

#include "base/json_writer.hpp"
#include "engine/core.hpp"

// A task's summary is the JSON object that the API lists and the store keeps. docs/api.md gives its fields.

namespace interlock::engine {

// As it would read with the task in `state`.
std::string summarize(const Core& core, const Task& task, State state);

// An array of at most `most` claims, each with at most `most` of its names.
void write_claims(JsonWriter& out, std::span<const lock::Claim> claims, std::size_t most);

// Takes back from a stored summary what the journal does not hold.
void restore_from_summary(Task& task, const Json& summary);

}  // namespace interlock::engine
