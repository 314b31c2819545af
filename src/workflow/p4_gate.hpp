#pragma once

#include "workflow/batches.hpp"

namespace interlock::workflow {

// Asks the P4 gate about every upgrade of a workflow, in one dry run named `name`, and throws its refusal.
// A workflow that has nothing to do with P4 makes no task.
void ask_p4_gate(client::Client& client, const std::string& name, const sfp::Site& site,
                 const std::vector<Wave>& waves);

}  // namespace interlock::workflow
