#pragma once

#include <memory>

#include "netconf/transaction.hpp"
#include "netconf/visit.hpp"

// The calls that change a device's configuration. `saved` is what propose_edit() gave, with its two trees.
// Each fills in its reply, and reads back what it wrote.

namespace interlock::netconf {

// Sends the proposal, unless the device has changed since. In an atomic job it returns the transaction, with
// its locks and its commit unconfirmed. If it throws, the device has taken back what it can.
std::unique_ptr<Transaction> perform_edit(Visit& visit, const std::string& saved, device::Reply& reply);

// Makes the change permanent. `open` is what perform_edit() returned, or null after a restart. If the device
// has reverted meanwhile, the change is sent again.
void confirm_edit(Visit& visit, const std::string& saved, std::unique_ptr<Transaction> open,
                  device::Reply& reply);

// Puts back the nodes that the change touched, as far as the device has not done so itself. Throws,
// and sends nothing, if nodes that were added by hand would go with them.
void undo_edit(Visit& visit, const std::string& saved, device::Reply& reply);

}  // namespace interlock::netconf
