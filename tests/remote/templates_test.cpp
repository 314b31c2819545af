#include "remote/templates.hpp"

#include <gmock/gmock.h>

#include "tests/support/errors.hpp"

namespace interlock::remote {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class TemplatesTest : public ::testing::Test {
 protected:
  Rendered render(const std::string& source, const Json& attributes, Syntax syntax = Syntax::lines) {
    static Templates templates;
    const device::Job job = {.library = std::make_shared<device::Library>(device::Library::Files()),
                             .access = access_};
    const device::Call call = {
        .device = "r1",
        .record = {network::Attributes::from_json(attributes)},
        .links =
            R"([{"port":"e0","attributes":{},"peer":{"name":"r2","port":"e1","attributes":{"asn":2}}}])"};
    Request request = {job, call, secrets_, Endpoint("r1", call.record.attributes, *access_, secrets_),
                       deadline_in(60s)};
    return templates.render_text(request, source, syntax);
  }

  std::string error_of(const std::string& source, const Json& attributes) {
    return testing::error_of([&] { render(source, attributes); });
  }

  std::shared_ptr<device::Access> access_ = std::make_shared<device::Access>(
      device::Access{.workspace = "/",
                     .settings = {{"secrets", {{"vault", "echo from-vault"}}}},
                     .environment = {{"PW", "hunter2"}}});
  Secrets secrets_{access_};
};

TEST_F(TemplatesTest, IsStrict) {
  EXPECT_EQ(error_of("\n{{ asn }}", Json::object()), "line 2 of the function's commands: 'asn' is undefined");
  EXPECT_THAT(error_of("{{ a | default(1) }}", {{"a", {{"$unresolved", "it is in a vault"}}}}),
              HasSubstr("it is in a vault"));
  EXPECT_THAT(error_of("{{ a }}", {{"a", "secret:env:NONE"}}), HasSubstr("NONE is not set"));
  EXPECT_EQ(render("{{ name }}", {{"a", "secret:env:NONE"}}).text, "r1");
}

TEST_F(TemplatesTest, SecretsAreResolvedInKeysToo) {
  const Json given = Json::parse(R"([{"secret:env:PW":"ro","other":{"a":"secret:command:vault"}}])");
  EXPECT_EQ(to_text(secrets_.resolve_all(given, "it")), R"([{"hunter2":"ro","other":{"a":"from-vault"}}])");
}

TEST_F(TemplatesTest, ResolvesSecretsAndMasksThem) {
  const std::string text =
      render("{{ a }} {{ b.c }}", {{"a", "secret:env:PW"}, {"b", {{"c", "secret:command:vault"}}}}).text;
  EXPECT_EQ(text, "hunter2 from-vault");
  EXPECT_EQ(secrets_.mask(text), "******** ********");
}

TEST_F(TemplatesTest, NoValueAddsALine) {
  for (const char* source :
       {"{{ a }}", "{{ a | indent }}", "{{ [a] | join }}", "{% for k in b %}{{ k }}{% endfor %}"}) {
    for (const std::string value : {"x\nreload", "x\rreload", "x\u2028reload", "x\x1breload"}) {
      EXPECT_THAT(error_of(source, {{"a", value}, {"b", {{value, 1}}}}), HasSubstr("would not stay text"))
          << source;
    }
  }
  EXPECT_EQ(render("{{ a.split() | join('\n') }}", {{"a", "x\ny\n"}}).text, "x\ny");
}

TEST_F(TemplatesTest, AValueStaysTextHoweverAScriptQuotesIt) {
  const std::string value = "a  'b\" $(echo c) `echo d` \\ * ;\nEND";
  for (const char* source :
       {"printf '%s\\n' {{ a }}", "printf '%s\\n' \"{{ a }}\"", "printf '%s\\n' '{{ a }}'",
        "# it's\nprintf '%s\\n' \"$(printf %s {{ a }})\"", "cat <<END\n{{ a }}\nEND\n"}) {
    const std::string script = render(source, {{"a", value}}, Syntax::shell).text;
    EXPECT_EQ(run_process({.arguments = {"sh"}}, script, 60s).output, value + "\n") << script;
  }
}

TEST_F(TemplatesTest, SaysWhichPeersItRead) {
  EXPECT_THAT(render("{{ links[0].peer.name }}", Json::object()).peers_read, IsEmpty());
  EXPECT_THAT(render("{{ links[0].peer.asn }}", Json::object()).peers_read, ElementsAre("r2"));
}

}  // namespace
}  // namespace interlock::remote
