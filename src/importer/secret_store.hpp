#pragma once

#include "base/files.hpp"
#include "formats/inventory.hpp"

// The writing side of the secret store: a JSON object of keys and passwords, which only its owner can read.
// It only grows, so an import that fails changes no password, and a rollback finds the old one.
namespace interlock::importer {

// Points the references in `inventory` at the keys that its passwords already have in `store`, so that the
// same source gives the same attributes. Only the new passwords remain in `inventory.secrets`.
void reuse_stored_secrets(formats::Inventory& inventory, const Path& store);

// Durably. Throws a `refused` error if a key is taken.
void store_secrets(const formats::Secrets& secrets, const Path& store);

}  // namespace interlock::importer
