#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/editor.hpp"
#include "frr/router.hpp"
#include "remote/templates.hpp"

namespace interlock::frr {

// What a function has at hand while it serves one call.
struct Step {
  remote::Request& request;
  device::Reply& reply;
  Router& router;
  config::Editor& editor;
  remote::Templates& templates;

  device::Action action() const { return request.job.action; }

  // The function's argument, else the device's attribute, else null. Of an argument that is a mapping, the
  // entry for this device.
  Json input(const std::string& argument, const std::string& attribute = "") const;

  // The same as a list of addresses or names, none of which a command could take for an option.
  std::vector<std::string> names(const std::string& argument, const std::string& attribute = "") const;
};

// The built-in functions. Each serves the actions that its kind has.
void drain(const Step& step, bool drained);
void set_test_address(const Step& step, bool present);
void ping_test(const Step& step);
void optic_test(const Step& step);
void exec(const Step& step);
void check_firmware(const Step& step);

// A function whose `run` the user wrote.
void run_recipe(const Step& step);

// Whether the router tells all its neighbours to avoid it. Nothing if it runs no protocol that could.
std::optional<bool> is_drained(const config::Configuration& running);

}  // namespace interlock::frr
