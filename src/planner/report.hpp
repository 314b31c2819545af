#pragma once

#include <string>

#include "planner/plan.hpp"

// A plan, written out.

namespace interlock::planner {

// "pc1.changeReference(s=web2)".
std::string describe(const sfp::Model& model, const Plan::Step& step);

// `members` is the text of a JSON object whose members are added.
std::string to_json(const sfp::Model& model, const Plan& plan, std::string_view members = "{}");

// The steps in waves, or the reason that there are none.
std::string to_text(const sfp::Model& model, const Plan& plan);

std::string to_graphviz(const sfp::Model& model, const Plan& plan);

}  // namespace interlock::planner
