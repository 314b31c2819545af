#include "netconf/operation.hpp"

#include "base/error.hpp"

namespace interlock::netconf {

void require_one_operation(const std::string& xml) {
  const yang::XmlDocument document(fmt::format("<rpc>{}</rpc>", xml), "the operation");
  const yang::Element first = document.root().first_child();
  if (!first || first.next_sibling()) reject("a NETCONF operation is one XML element, such as <get/>");
}

void require_read_only(const std::string& xml) {
  require_one_operation(xml);
  const yang::XmlDocument document(xml, "the operation");
  const std::string_view name = document.root().name();
  const std::string_view xmlns = document.root().xmlns();
  const bool standard =
      xmlns.empty() || xmlns == yang::kNetconfNamespace || xmlns.ends_with(":ietf-netconf-nmda");
  if (!standard || (name != "get" && name != "get-config" && name != "get-data")) {
    fail(Error::Kind::refused, "<{}> may change the device; only <get>, <get-config> and <get-data> are sent",
         name);
  }
}

void require_lasting(const std::string& xml) {
  require_one_operation(xml);
  const yang::XmlDocument document(xml, "the operation");
  const yang::Element operation = document.root();
  if (operation["target"]["candidate"] || operation["datastore"].word().ends_with("candidate") ||
      operation.name() == "load-configuration") {
    reject("what <{}> does to the candidate would be dropped when the step unlocks it: use `edit`, not `rpc`",
           operation.name());
  }
}

std::string send_operation(Visit& visit, const std::string& xml, const std::string& expect) {
  remote::Request& request = visit.request();
  visit.parse(request.call.record.notes.get("config"));  // For the secrets that it puts in ordinary leaves.
  const yang::XmlDocument reply = visit.session()->call(yang::without_margins(xml), request.deadline);
  visit.seals().hide_all(reply.root()["data"], visit.root());
  std::string content = reply.root().content();
  if (content.find(expect) == std::string::npos)
    fail(Error::Kind::failed, "the reply lacks {}", quote(expect));
  return content + "\n";
}

}  // namespace interlock::netconf
