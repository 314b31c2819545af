#include "cli/program.hpp"

int main(int argc, char** argv) { return interlock::cli::run_program(argc, argv); }
