#pragma once

#include "yang/definition.hpp"

struct ly_ctx;

namespace interlock::yang {

// Gives `root` the definitions of all the modules that the compiled `context` implements.
void define_all(Definition& root, const ly_ctx& context);

}  // namespace interlock::yang
