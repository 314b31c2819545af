#pragma once

#include "base/files.hpp"
#include "formats/inventory.hpp"

// One reader for each format. Each adds to `inventory`, and throws `input` errors that name file and line.
namespace interlock::formats {

// An inventory file or folder, with the group_vars and host_vars beside it; or `ansible-inventory --list`.
void read_ansible(const Path& path, Inventory& inventory);

void read_containerlab(const Path& path, Inventory& inventory);

// A table of devices or of links, or a folder of such tables: plain, or NetBox's.
void read_csv(const Path& path, Inventory& inventory);
void read_netbox_csv(const Path& path, Inventory& inventory);

void read_gml(const Path& path, Inventory& inventory);
void read_graphml(const Path& path, Inventory& inventory);

// The document that `inventory list` and `inventory export` write.
void read_listing(const Path& path, Inventory& inventory);

// A saved page of NetBox's REST API, or a folder of them.
void read_netbox_pages(const Path& path, Inventory& inventory);

// SimpleInventory's folder, its hosts file, or the config.yaml that names its files.
void read_nornir(const Path& path, Inventory& inventory);

}  // namespace interlock::formats
