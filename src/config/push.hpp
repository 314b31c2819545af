#pragma once

#include "config/editor.hpp"
#include "remote/templates.hpp"

namespace interlock::config {

// Each serves the editor's call and fills in its reply.

// The proposal, performance or undoing of a push. One that would overwrite a change made by hand to what
// Interlock manages is refused, unless the function is sync_to.
void push(Editor& editor, remote::Templates& templates);

// The functions diff and sync_from. `drained` is what the device says, if the driver can tell.
void diff(Editor& editor, remote::Templates& templates, std::optional<bool> drained = std::nullopt);
void sync_from(Editor& editor, remote::Templates& templates, std::optional<bool> drained = std::nullopt);

}  // namespace interlock::config
