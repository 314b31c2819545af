#pragma once

namespace interlock::cli {

// Parses the arguments, runs the command that they name and returns the exit status.
int run_program(int argc, char** argv);

}  // namespace interlock::cli
