#include "sfp/parser.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "sfp/statement_parser.hpp"

namespace interlock::sfp {
namespace {

constexpr std::size_t kMaxSourceSize = std::size_t{256} << 20;

struct Inclusions {
  std::vector<Path> open;
  std::set<Path> read;
};

Path identity_of(const Path& path) {
  std::error_code error;
  Path canonical = std::filesystem::canonical(path, error);
  return error ? path : canonical;
}

// Reads one file's declarations.
class Parser {
 public:
  Parser(Program& program, const Path& path, std::string_view text, Inclusions& inclusions)
      : program_(program),
        path_(path),
        inclusions_(inclusions),
        tokens_(program, program.add_source(path, std::string(utf8_text(text, path.string())))),
        statements_(program, tokens_) {}

  void parse() {
    inclusions_.open.push_back(identity_of(path_));
    inclusions_.read.insert(inclusions_.open.back());
    while (tokens_.peek().type != Token::Type::end) declaration();
    inclusions_.open.pop_back();
  }

 private:
  void declaration() {
    if (tokens_.accept("#include")) {
      include();
    } else if (tokens_.accept("class")) {
      class_declaration();
    } else if (tokens_.accept("constraint")) {
      constraint();
    } else if (tokens_.at("devices") && tokens_.second().type == Token::Type::string) {
      binding();
    } else {
      member(program_.top());
    }
  }

  void include() {
    if (tokens_.at("url")) program_.reject(tokens_.place(), "only files can be included");
    tokens_.expect("file");
    tokens_.expect("(");
    const Place place = tokens_.place();
    const Path path = path_.parent_path() / tokens_.string();
    tokens_.expect(")");
    const Path identity = identity_of(path);
    if (std::ranges::count(inclusions_.open, identity) != 0)
      program_.reject(place, "this file includes itself");
    if (inclusions_.open.size() > kMaxNesting) program_.reject(place, "includes are nested too deeply");
    if (inclusions_.read.contains(identity)) return;
    std::string text;
    try {
      text = read_file(path, kMaxSourceSize);
    } catch (const Error& error) {
      program_.reject(place, error.what());
    }
    Parser(program_, path, text, inclusions_).parse();
  }

  const Frame* known_class() {
    const Place place = tokens_.place();
    const Name name = tokens_.name();
    const auto found = program_.classes.find(name);
    if (found == program_.classes.end()) {
      program_.reject(place,
                      fmt::format("no class `{}` is declared before this point", program_.spelling(name)));
    }
    return found->second;
  }

  void class_declaration() {
    const Place place = tokens_.place();
    const Name name = tokens_.name();
    if (program_.classes.contains(name)) program_.reject(place, "this class is declared already");
    Frame& frame = body(tokens_.accept("extends") ? known_class() : nullptr);
    frame.name = name;
    int ancestors = 0;
    for (const Frame* base = frame.base; base != nullptr; base = base->base) ++ancestors;
    if (ancestors > kMaxNesting) program_.reject(place, "this class has too many ancestors");
    program_.classes.emplace(name, &frame);
  }

  void constraint() {
    if (!tokens_.at("goal") && !tokens_.at("global")) tokens_.expected("`goal` or `global`");
    std::vector<Constraint>& list = tokens_.take().text == "goal" ? program_.goals : program_.globals;
    const Name name = tokens_.peek().type == Token::Type::word ? tokens_.name() : kNoName;
    statements_.scope = {program_.name("$")};  // No path can spell this, so `$this` is unbound.
    for (Statement& statement : statements_.block()) list.push_back({name, std::move(statement)});
  }

  void binding() {
    tokens_.take();
    const Place place = tokens_.place();
    region::Region region = read_region(program_, tokens_);
    tokens_.expect("as");
    program_.bindings.push_back({place, std::move(region), &body(known_class())});
  }

  Frame& body(const Frame* base) {
    Frame& frame = program_.frames.emplace_back(Frame{.base = base});
    if (!tokens_.accept("{")) return frame;
    if (++depth_ > kMaxNesting) program_.reject(tokens_.place(), "objects are nested too deeply");
    while (!tokens_.accept("}")) member(frame);
    --depth_;
    return frame;
  }

  void member(Frame& frame) {
    if (tokens_.peek().type != Token::Type::word)
      tokens_.expected(depth_ > 0 ? "a name or `}`" : "a declaration");
    if (tokens_.accept("action")) {
      frame.actions.push_back(action());
    } else if (tokens_.at("fact") && names_something(tokens_.second())) {
      frame.readings.push_back(reading());
    } else {
      frame.attributes.push_back(attribute());
    }
  }

  // `fact` is a keyword only where it cannot be an attribute's name.
  static bool names_something(const Token& token) {
    return token.type == Token::Type::word && token.text != "as" && token.text != "true" &&
           token.text != "false" && token.text != "null";
  }

  Frame::Attribute attribute() {
    Frame::Attribute attribute = {.place = tokens_.place(), .name = tokens_.name()};
    if (!tokens_.accept("as")) {
      statements_.scope.clear();
      attribute.value = statements_.term();
    } else if (tokens_.accept("*")) {
      attribute.value = {tokens_.place(), Value::null};
      attribute.referent = tokens_.name();
    } else {
      attribute.object = &body(known_class());
    }
    return attribute;
  }

  Frame::Reading reading() {
    tokens_.take();
    Frame::Reading reading = {tokens_.place(), tokens_.name()};
    tokens_.expect("from");
    statements_.scope = {program_.name("this")};
    reading.call = call();
    return reading;
  }

  Call call() {
    Call call = {tokens_.name()};
    if (!tokens_.accept("(") || tokens_.accept(")")) return call;
    do {
      const Name name = tokens_.name();
      call.arguments.emplace_back(name, statements_.term());
    } while (tokens_.accept(","));
    tokens_.expect(")");
    return call;
  }

  void parameters(Action& action) {
    if (!tokens_.accept("(") || tokens_.accept(")")) return;
    do {
      const Place place = tokens_.place();
      const Name name = tokens_.name();
      if (std::ranges::count(statements_.scope, name) != 0) program_.reject(place, "this name is taken");
      if (action.parameters.size() == kMaxNesting) program_.reject(place, "too many parameters");
      statements_.scope.push_back(name);
      tokens_.expect("as");
      tokens_.expect("*");
      action.parameters.push_back({tokens_.place(), name, tokens_.name()});
    } while (tokens_.accept(","));
    tokens_.expect(")");
  }

  Action action() {
    Action action = {tokens_.name()};
    statements_.scope = {program_.name("this")};
    parameters(action);
    tokens_.expect("{");
    if (tokens_.accept("precondition")) action.precondition = statements_.block();
    tokens_.expect("postcondition");
    tokens_.expect("{");
    while (!tokens_.accept("}")) action.postcondition.push_back({statements_.path(), statements_.term()});
    while (tokens_.accept("run")) action.calls.push_back(call());
    tokens_.expect("}");
    return action;
  }

  Program& program_;
  Path path_;
  Inclusions& inclusions_;
  Tokens tokens_;
  StatementParser statements_;
  int depth_ = 0;
};

}  // namespace

void parse_file(Program& program, const Path& path) {
  parse_text(program, path, read_file(path, kMaxSourceSize));
}

void parse_text(Program& program, const Path& path, std::string_view text) {
  Inclusions inclusions;
  Parser(program, path, text, inclusions).parse();
}

}  // namespace interlock::sfp
