#include "sfp/statement_parser.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"

namespace interlock::sfp {
namespace {

Statement at_least(std::size_t count, std::vector<Statement> parts) {
  return {.form = Statement::Form::at_least,
          .bound = static_cast<std::int64_t>(count),
          .parts = std::move(parts)};
}

bool leads_to_count(const Statement& statement) {
  return statement.form == Statement::Form::count ||
         (statement.form != Statement::Form::for_all && std::ranges::any_of(statement.parts, leads_to_count));
}

// The negation goes inwards as far as each count, which so keeps a bound that it can be nearer to or further
// from. A count with `by` holds in every group, so its opposite is no count, and the negation stays round it.
Statement negated(Statement statement) {
  if (statement.form == Statement::Form::negation && leads_to_count(statement))
    return std::move(statement.parts[0]);
  if (statement.form == Statement::Form::count && !statement.sets[0].by) {
    statement.relation = opposite_of(statement.relation);
    return statement;
  }
  if (statement.form == Statement::Form::at_least && leads_to_count(statement)) {
    statement.bound = std::max<std::int64_t>(0, std::ssize(statement.parts) - statement.bound + 1);
    for (Statement& part : statement.parts) part = negated(std::move(part));
    return statement;
  }
  Statement negation = {.place = statement.place, .form = Statement::Form::negation};
  negation.parts.push_back(std::move(statement));
  return negation;
}

}  // namespace

region::Region read_region(Program& program, Tokens& tokens) {
  const Place place = tokens.place();
  const std::string_view pattern = tokens.string();
  try {
    return region::Region::from_pattern(pattern);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    program.reject(place, message.substr(0, message.find('\n')));
  }
}

Term StatementParser::term() {
  const Token token = tokens_.peek();
  if (token.type == Token::Type::path) return path();
  Term term = {tokens_.place()};
  if (token.type == Token::Type::string) {
    term.literal = program_.values.from_text(token.text.substr(1, token.text.size() - 2));
  } else if (token.type == Token::Type::number) {
    const Json number = Json::parse(token.text, nullptr, false);
    if (!number.is_number()) program_.reject(term.place, "this is no number; put text in double quotes");
    // The version 9.10 would silently be 9.1.
    if (token.text.ends_with('0') && !token.text.ends_with(".0") &&
        token.text.find('.') != std::string_view::npos) {
      program_.reject(term.place,
                      fmt::format("as a number this is {}; write that, or put a version in double quotes",
                                  to_text(number)));
    }
    term.literal = program_.values.from_json(to_text(number));
  } else if (tokens_.at("true") || tokens_.at("false") || tokens_.at("null")) {
    term.literal = program_.values.from_json(token.text);
  } else {
    tokens_.expected("a value");
  }
  tokens_.take();
  return term;
}

Term StatementParser::path() {
  if (tokens_.peek().type != Token::Type::path) tokens_.expected("a path such as $web1.running");
  Term term = {tokens_.place()};
  for (std::string_view rest = tokens_.take().text; !rest.empty();) {
    const std::size_t quotes = rest[1] == '"' ? 1 : 0;
    const std::size_t end = std::min(rest.find(quotes != 0 ? '"' : '.', 1 + quotes), rest.size());
    term.path.push_back(program_.name(rest.substr(1 + quotes, end - 1 - quotes)));
    rest.remove_prefix(end + quotes);
  }
  if (term.path.size() > kMaxNesting) program_.reject(term.place, "this path is too long");
  const auto bound = std::find(scope.rbegin(), scope.rend(), term.path[0]);
  if (bound != scope.rend()) {
    term.slot = static_cast<int>(scope.rend() - bound) - 1;
    term.path.erase(term.path.begin());
  }
  return term;
}

std::vector<Statement> StatementParser::block() {
  std::vector<Statement> statements;
  tokens_.expect("{");
  while (!tokens_.accept("}")) statements.push_back(statement());
  return statements;
}

Statement StatementParser::statement() { return joined("or", &StatementParser::conjunction); }

Statement StatementParser::joined(std::string_view word, Statement (StatementParser::*operand)()) {
  Statement first = (this->*operand)();
  if (!tokens_.at(word)) return first;
  const Place start = first.place;
  Statement whole = at_least(1, {});
  whole.parts.push_back(std::move(first));
  while (tokens_.accept(word)) whole.parts.push_back((this->*operand)());
  if (word == "and") whole.bound = std::ssize(whole.parts);
  whole.place = tokens_.since(start);
  return whole;
}

Statement StatementParser::primary() {
  const Place start = tokens_.place();
  if (++depth_ > kMaxNesting) program_.reject(start, "statements are nested too deeply");
  Statement statement = tokens_.peek().type == Token::Type::path ? comparison() : keyword_form();
  --depth_;
  statement.place = tokens_.since(start);
  return statement;
}

Statement StatementParser::keyword_form() {
  if (tokens_.at("if")) return implication();
  if (tokens_.accept("not")) return negated(primary());
  if (tokens_.accept("forall")) return quantified(Form::for_all);
  if (tokens_.accept("exists")) return quantified(Form::count);
  if (tokens_.accept("count")) return count();
  if (tokens_.accept("connected")) return topological(Form::connected);
  if (tokens_.accept("paths")) return topological(Form::paths);
  if (tokens_.accept("capacity")) return topological(Form::capacity);
  if (tokens_.accept("atleast")) {
    const std::int64_t count = tokens_.count();
    return at_least(count, block());
  }
  if (tokens_.accept("atmost")) {
    const std::int64_t count = tokens_.count();
    return negated(at_least(count + 1, block()));
  }
  if (tokens_.accept("(")) {
    Statement inner = statement();
    tokens_.expect(")");
    return inner;
  }
  if (!tokens_.at("{")) tokens_.expected("a statement or `}`");
  std::vector<Statement> parts = block();
  const std::size_t all = parts.size();
  return at_least(all, std::move(parts));
}

// A chain of `if`s is read in a loop, as it may be very long.
Statement StatementParser::implication() {
  std::vector<Statement> ways_out;
  while (tokens_.accept("if")) {
    ways_out.push_back(negated(statement()));
    tokens_.expect("then");
  }
  ways_out.push_back(statement());
  return at_least(1, std::move(ways_out));
}

std::optional<Relation> StatementParser::relation() {
  using enum Relation;
  static constexpr std::array<std::pair<std::string_view, Relation>, 7> kSigns = {{{"=", equal},
                                                                                   {"==", equal},
                                                                                   {"!=", unequal},
                                                                                   {"<", less},
                                                                                   {"<=", at_most},
                                                                                   {">", greater},
                                                                                   {">=", at_least}}};
  for (const auto& [sign, relation] : kSigns) {
    if (tokens_.accept(sign)) return relation;
  }
  return std::nullopt;
}

Statement StatementParser::comparison() {
  Statement statement;
  statement.terms.reserve(2);
  statement.terms.push_back(path());
  const bool denied = tokens_.accept("not");
  if (tokens_.accept("in")) {
    if (denied) statement.form = Form::none_of;
    tokens_.expect("(");
    do {
      statement.terms.push_back(term());
    } while (tokens_.accept(","));
    tokens_.expect(")");
    return statement;
  }
  if (denied) {
    statement.relation = Relation::unequal;
  } else {
    statement.relation = tokens_.accept("has") ? Relation::has : relation().value_or(Relation::equal);
  }
  statement.terms.push_back(term());
  return statement;
}

void StatementParser::read_source(Set& set) {
  if (tokens_.accept("neighbors")) {
    set.source = Set::Source::neighbors;
    set.anchor = path();
  } else if (tokens_.accept("links")) {
    set.source = Set::Source::links;
  } else if (!tokens_.accept("devices")) {
    if (tokens_.peek().type != Token::Type::word)
      tokens_.expected("`devices`, `links`, `neighbors` or a class");
    set.source = Set::Source::objects;
    set.type = tokens_.name();
    return;
  }
  if (tokens_.peek().type == Token::Type::string) set.region = read_region(program_, tokens_);
}

Set StatementParser::open_set(bool may_group) {
  tokens_.expect("(");
  Set set;
  const Name name = tokens_.name();
  tokens_.expect("in");
  const Place start = tokens_.place();
  read_source(set);
  set.place = tokens_.since(start);
  set.slot = static_cast<int>(scope.size());
  scope.push_back(name);
  while (!tokens_.accept(")")) {
    if (set.where.empty() && tokens_.accept("where")) {
      set.where.push_back(statement());
    } else if (may_group && !set.by && tokens_.accept("by")) {
      set.by = path();
    } else {
      tokens_.expected(set.where.empty() ? "`where` or `)`" : "`)`");
    }
  }
  return set;
}

Set StatementParser::closed_set(bool may_group) {
  Set set = open_set(may_group);
  scope.pop_back();
  return set;
}

Statement StatementParser::quantified(Form form) {
  Statement statement = {.form = form, .relation = Relation::at_least, .bound = 1};
  statement.sets.push_back(open_set(false));
  if (form == Form::for_all) statement.parts.push_back(this->statement());
  scope.pop_back();
  return statement;
}

Statement StatementParser::count() {
  Statement statement = {.form = Form::count};
  statement.sets.push_back(closed_set(true));
  const std::optional<Relation> sign = relation();
  if (!sign) tokens_.expected("a comparison such as `>= 2`");
  statement.relation = *sign;
  const Place place = tokens_.place();
  statement.bound = tokens_.count();
  statement.percent = tokens_.accept("%");
  if (statement.percent && statement.bound > 100) program_.reject(place, "a share is at most 100%");
  return statement;
}

Statement StatementParser::topological(Form form) {
  Statement statement = {.form = form, .bound = 1};
  statement.sets.push_back(closed_set(false));
  if (form != Form::connected || tokens_.at("to")) {
    tokens_.expect("to");
    statement.sets.push_back(closed_set(false));
  }
  if (form == Form::connected) return statement;
  tokens_.expect(">=");
  const Place place = tokens_.place();
  statement.bound = tokens_.count();
  if (form == Form::capacity) {
    tokens_.expect("%");
    if (statement.bound > 100) program_.reject(place, "a share is at most 100%");
  }
  return statement;
}

}  // namespace interlock::sfp
