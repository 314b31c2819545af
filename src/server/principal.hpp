#pragma once

#include <optional>
#include <string>

#include "engine/requests.hpp"
#include "region/region.hpp"

namespace interlock::server {

// Each may do all that those before it may.
enum class Role { anyone, viewer, operator_, admin };

std::string_view name_of(Role role);

// Throws an `input` error unless it is viewer, operator or admin.
Role role_named(std::string_view name);

// Who sent a request. All requests with one token, or with tokens that stand for it, share one of these.
// Each check throws a Refusal.
class Principal final : public engine::Permit {
 public:
  Principal(std::string name, Role role) : name(std::move(name)), role(role) {}

  bool is_valid(Time now) const { return !revoked && (!expires || now < *expires); }

  void check_region(const region::Region& wanted) const override;
  void check_device(const std::string& device) const;

  // Only an admin says how a device is reached, or names a file or a variable of the server's.
  void check_edit(std::string_view op, const network::Change& change) const override;
  void check_invocation(const engine::Invocation& invocation) const;

  // A confined principal sees the tasks that were themselves confined to its region, or to a part of it.
  bool sees_task(const std::string& summary) const;

  std::string name;
  Role role;
  // Tells it from an earlier token of that name. Empty for an account on the Unix socket.
  std::string token_hash;
  std::optional<region::Region> region;  // All that it may read or change.
  std::optional<Time> expires;
  bool revoked = false;
};

}  // namespace interlock::server
