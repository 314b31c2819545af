#pragma once

#include <deque>
#include <span>

#include "engine/step.hpp"
#include "lock/claim.hpp"
#include "store/store.hpp"

// The stored form of a task's log. Each entry is a JSON array that starts with its type:
//
//   ["locks", granted, asked, answered, [[mode, pattern or [name...]]...]]
//   ["step", {role, kind, op, undo, arguments, by, at, undoes, stage}, outcome, [device...]]
//   ["changes", step, [[kind, name, attributes after, notes after, attributes before, notes before]...]]
//   ["start", step, [[attempt, idle, commands]...]]          with `saved`, an array of one string per attempt
//   ["finish", step, [[attempt, outcome, untouched, message, output, commands]...]]
//   ["stage", step, stage]
//
// A change's name is a device's, a link's key, or region::resource_name().
// The format is part of the store's format: a change to it needs a migration.

namespace interlock::engine::journal {

using Indexes = std::span<const std::size_t>;

std::string encode_locking(const Locking& locking);
std::string encode_step(const Step& step);
std::string encode_changes(std::size_t number, std::span<const network::Change> changes);
std::string encode_start(std::size_t number, const Step& step, Indexes attempts);
std::string encode_saved(const Step& step, Indexes attempts);
std::string encode_finish(std::size_t number, const Step& step, Indexes attempts);
std::string encode_stage(std::size_t number, Step::Stage stage);

// Whether the entry names every device that it concerns, and no later entry depends on it.
bool is_bulk(std::string_view entry);

void decode(const store::JournalRow& row, std::deque<Step>& steps, std::vector<Locking>& lockings);

std::string_view name_of(lock::Mode mode);
std::string_view name_of(network::Change::Kind kind);
std::string_view name_of(Step::Role role);

}  // namespace interlock::engine::journal
