#include "formats/inventory.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace interlock::formats {
namespace {

void hide_passwords(Secrets& secrets, Attributes& attributes, const Attributes& unresolved) {
  std::string hidden;
  hidden.reserve(attributes.text().size());
  JsonView(attributes).rewrite(hidden, [&](std::string_view name, JsonView value) {
    const bool pending = !unresolved.empty() && unresolved.find(name);
    secrets.append_attribute(hidden, name, value,
                             pending ? Secrets::Templates::keep : Secrets::Templates::hide);
  });
  if (hidden == attributes.text()) return;
  hidden.shrink_to_fit();
  attributes = Attributes::from_text(std::move(hidden));
}

}  // namespace

void check_bytes(std::size_t total, std::string_view where) {
  if (total > kMaxInventoryBytes) {
    reject("{}: the resolved values come to more than the limit of {} MiB", where, kMaxInventoryBytes >> 20);
  }
}

void Inventory::add(Device device, std::string_view where) {
  if (devices.size() == kMaxDevices) reject("{}: more than the limit of {} devices", where, kMaxDevices);
  if (device.name.size() > kMaxNameBytes || device.id.size() > kMaxNameBytes) {
    reject("{}: a device's name or id is longer than the limit of {} bytes", where, kMaxNameBytes);
  }
  if (std::ranges::any_of(device.name, [](unsigned char c) { return c < ' ' || c == 0x7F; })) {
    reject("{}: the name {} holds a control character", where, quote(device.name));
  }
  hide_passwords(secrets, device.attributes, device.unresolved);
  check_bytes(bytes += device.name.size() + device.attributes.text().size(), where);
  devices.push_back(std::move(device));
}

void Inventory::add(Link link, std::string_view where) {
  if (links.size() == kMaxLinks) reject("{}: more than the limit of {} links", where, kMaxLinks);
  if (link.unresolved.empty()) link.unresolved = placeholders_in(link.attributes);
  hide_passwords(secrets, link.attributes, link.unresolved);
  check_bytes(bytes += link.a.port.size() + link.z.port.size() + link.attributes.text().size(), where);
  links.push_back(std::move(link));
}

Attributes placeholders_in(const Attributes& attributes, std::string_view marker, std::string_view reason) {
  // Two opening braces can meet only inside a string.
  const auto reason_for = [&](std::string_view json) -> std::string_view {
    if (json.find("$ANSIBLE_VAULT;") != std::string_view::npos) return kVaultReason;
    if (json.find("}}", json.find("{{")) != std::string_view::npos) return "it holds a {{ }} template";
    return !marker.empty() && json.find(marker) != std::string_view::npos ? reason : "";
  };
  if (reason_for(attributes.text()).empty()) return {};
  ObjectBuilder unresolved;
  for (const auto& member : attributes) {
    const std::string_view why = reason_for(member.value);
    if (!why.empty()) unresolved.set_text(member.name(), why);
  }
  return unresolved.finish();
}

}  // namespace interlock::formats
