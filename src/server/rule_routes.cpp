// The workspace's global rules: handing them to the engine, and saying how they stand.

#include "base/json_writer.hpp"
#include "base/plain_text.hpp"
#include "rules/rulebook.hpp"
#include "server/services.hpp"
#include "sfp/parser.hpp"

namespace interlock::server {

struct LoadedRules {
  std::vector<Path> files;
  std::shared_ptr<rules::Rulebook> book;
};

namespace {

// Whether each file that the rules came from, includes too, is as it was.
bool is_current(const sfp::Program& program) {
  return std::ranges::all_of(program.sources(), [](const sfp::Program::Source& source) {
    return std::filesystem::exists(source.path) &&
           utf8_text(read_file(source.path), source.path.string()) == source.text;
  });
}

Async<std::string> check_rules(Services& services, Request& /*request*/) {
  refresh_rules(services);
  bool all_hold = true;
  JsonWriter out;
  out.open('{').key("rules").open('[');
  for (const auto& finding :
       services.rules ? services.rules->book->check() : std::vector<rules::Rulebook::Finding>()) {
    all_hold = all_hold && finding.breach_count == 0;
    out.open('{')
        .key("name")
        .string(finding.name)
        .key("at")
        .string(finding.position)
        .key("text")
        .string(finding.text);
    out.key("holds").boolean(finding.breach_count == 0).key("breach_count").number(finding.breach_count);
    out.key("breaches").strings(finding.breaches).key("warnings").strings(finding.warnings).close('}');
  }
  co_return out.close(']').key("holds").boolean(all_hold).close('}').take();
}

}  // namespace

void refresh_rules(Services& services) {
  std::vector<Path> files = rules::rule_files(services.files_root());
  if (services.rules ? services.rules->files == files && is_current(services.rules->book->program())
                     : files.empty())
    return;
  std::shared_ptr<rules::Rulebook> book;
  if (!files.empty()) {
    auto program = std::make_unique<sfp::Program>();
    program->folder = services.files_root();
    for (const Path& file : files) sfp::parse_file(*program, file);
    book = std::make_shared<rules::Rulebook>(std::move(program), services.engine.inventory());
  }
  services.rules = book ? std::make_shared<LoadedRules>(LoadedRules{std::move(files), book}) : nullptr;
  services.engine.set_rules(std::move(book));
}

void add_rule_routes(Router& router) { router.get("/rules", Role::viewer, check_rules); }

}  // namespace interlock::server
