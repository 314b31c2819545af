#pragma once

#include "netconf/seals.hpp"
#include "netconf/session.hpp"
#include "remote/backend.hpp"
#include "yang/xml.hpp"

namespace interlock::netconf {

// One call's dealings with its device: a session, the device's schema, and the secrets that pass between.
class Visit {
 public:
  // `request` must outlive it.
  Visit(remote::Request& request, std::shared_ptr<Session> session);

  remote::Request& request() const { return request_; }
  const std::shared_ptr<Session>& session() const { return session_; }
  Seals& seals() { return seals_; }
  const yang::Definition& root() const { return schema_->root(); }

  // A tree of the store, whose secrets are noted. Parse all that a call has before read().
  yang::Node parse(const Json& tree, yang::Origin origin = yang::Origin::store);

  // The edit that a template rendered. It may be applied again: create is merge, and delete is remove.
  yang::Node parse_rendered(const std::string& xml);

  // The running configuration, sealed.
  yang::Node read();

  // The smallest edit from one tree to the other that the device understands.
  yang::Node edit_between(const yang::Node& from, const yang::Node& to) const;

  // Throws if `edit` removes something that read() could not read all of, and so could not put back.
  void require_restorable(const yang::Node& edit) const;

  // For people: what read() had to leave out, and why. Empty if nothing.
  std::string omissions() const;

 private:
  remote::Request& request_;
  std::shared_ptr<Session> session_;
  std::shared_ptr<const yang::Schema> schema_;
  Seals seals_;
  std::vector<yang::Unknown> unknown_;
};

}  // namespace interlock::netconf
