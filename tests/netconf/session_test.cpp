#include "netconf/session.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/errors.hpp"

namespace interlock::netconf {
namespace {

using testing::error_of;

Deadline soon() { return remote::deadline_in(std::chrono::minutes(1)); }

// A device that greets, says `script` whatever it is asked, and then falls silent.
Session scripted(std::string_view version, const std::string& script) {
  const std::string said = fmt::format(
      "Welcome\n<hello><capabilities><capability>\n urn:ietf:params:netconf:base:{}\n</capability>"
      "<capability>urn:ietf:params:xml:ns:netconf:capability:candidate:1.0?x=y</capability>"
      "</capabilities></hello>]]>]]>\n{}",
      version, script);
  const Launch launch = {.arguments = {"sh", "-c", "printf %s \"$0\"; exec cat > /dev/null", said}};
  return {std::make_unique<remote::Channel>(launch, "r1"), soon()};
}

std::string failure(std::string_view version, const std::string& script) {
  return error_of([&] { scripted(version, script).call("<commit/>", soon()); });
}

TEST(NetconfSession, JoinsChunksThatLookLikeFraming) {
  Session session = scripted("1.1", "\n#4\n<rpc\n#26\n-reply message-id='1'>\n##\n\n#12\n</rpc-reply>\n##\n");
  EXPECT_TRUE(session.offers("candidate:1.0"));
  EXPECT_FALSE(session.offers("startup:1.0"));
  EXPECT_EQ(session.call("<get/>", soon()).root().word(), "##");
}

TEST(NetconfSession, RefusesBrokenFraming) {
  for (const char* script :
       {"\n#0\n", "\n#-1\n", "\n#1x\n", "\n#1\n<a/>\n##\n", "\n#99999999999999999999\n"}) {
    EXPECT_EQ(failure("1.1", script), "the device broke NETCONF's chunked framing") << script;
  }
  EXPECT_EQ(failure("1.1", "\n#4294967295\n"), "the device's reply passes the limit of 268435456 bytes");
}

TEST(NetconfSession, ReportsErrorsButNotWarnings) {
  const auto reply = [](std::string_view severity) {
    return fmt::format(
        "<rpc-reply "
        "message-id='1'><rpc-error><error-tag>in-use</error-tag><error-severity>{}</error-severity>"
        "<error-path>/a</error-path><error-message> busy </error-message></rpc-error></rpc-reply>]]>]]>",
        severity);
  };
  EXPECT_EQ(failure("1.0", reply("error")), "the device refused commit: in-use: busy at /a");
  EXPECT_EQ(failure("1.0", reply("warning")), "no error");
}

TEST(NetconfSession, IsNotUsedAgainAfterAStrayAnswer) {
  Session session = scripted("1.0", "<rpc-reply message-id='7'><ok/></rpc-reply>]]>]]>");
  EXPECT_THROW(session.call("<commit/>", soon()), remote::NoAnswer);
  EXPECT_FALSE(session.usable(soon()));
}

}  // namespace
}  // namespace interlock::netconf
