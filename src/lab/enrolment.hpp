#pragma once

#include <optional>
#include <string>

#include "client/client.hpp"
#include "lab/lab.hpp"

// The lab's side of the inventory. While a device is in the lab, its attribute `connection` leads there, and
// its attribute `lab` says what it is in the lab and keeps the attributes that were replaced.
namespace interlock::lab {

// Starts a lab of the devices that match the pattern and points the inventory at it, as one task.
Plan bring_up(const Lab& lab, client::Client& client, const std::string& pattern, const Options& options,
              Duration timeout);

// Gives the devices of a lab that has gone their own attributes back. Returns how many there were.
std::size_t withdraw(client::Client& client);

}  // namespace interlock::lab
