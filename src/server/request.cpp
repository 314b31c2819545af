#include "server/request.hpp"

#include <charconv>

#include "base/error.hpp"
#include "server/fields.hpp"

namespace interlock::server {
namespace {

std::int64_t whole_number(std::string_view what, std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < 0)
    reject("{} must be a whole number, not {}", what, quote(text));
  return value;
}

}  // namespace

engine::TaskId Request::task() const { return whole_number("a task's id", subject); }

Json Request::take_json() {
  if (body.empty()) return Json::object();
  Json fields = parse_json(std::exchange(body, {}), "the request");
  if (!fields.is_object()) reject("the request must be a JSON object");
  return fields;
}

std::optional<std::string> Request::parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Request::parameters(const std::string& name) const {
  std::vector<std::string> values;
  for (auto [at, end] = query.equal_range(name); at != end; ++at) values.push_back(at->second);
  return values;
}

std::optional<std::int64_t> Request::number(const std::string& name) const {
  const auto text = parameter(name);
  return text ? std::optional(whole_number(name, *text)) : std::nullopt;
}

std::size_t Request::limit(std::size_t fallback, std::size_t most) const {
  const std::size_t asked = number("limit").value_or(fallback);
  if (asked == 0 || asked > most) reject("limit must be from 1 to {}", most);
  return asked;
}

engine::Detail Request::detail(engine::Detail fallback) const {
  const auto asked = parameter("detail");
  if (!asked) return fallback;
  if (asked == "summary") return engine::Detail::summary;
  if (asked == "outcomes") return engine::Detail::outcomes;
  if (asked == "steps") return engine::Detail::steps;
  reject("detail must be summary, outcomes or steps");
}

engine::Selector read_selector(const Json& fields) {
  only_fields(fields, {"pattern", "names", "where", "groups", "snapshot", "create"});
  if (fields.contains("pattern") == fields.contains("names"))
    reject("a region has either a `pattern` or `names`");
  engine::Selector selector = {
      .names = fields.value("names", engine::Names()),
      .filter = {network::Attributes::from_json(fields.value("where", Json::object())),
                 fields.value("groups", engine::Names())},
      .snapshot = fields.value("snapshot", false),
      .create = fields.value("create", false)};
  if (fields.contains("pattern")) selector.pattern = fields["pattern"].get<std::string>();
  return selector;
}

engine::Invocation read_invocation(const Json& fields) {
  only_fields(fields, {"region", "devices", "function", "arguments", "atomic", "timeout", "environment"});
  engine::Invocation invocation = {fields.at("function"), fields.value("arguments", Json::object())};
  if (!invocation.arguments.is_object()) reject("`arguments` must map names to values");
  if (fields.contains("atomic")) invocation.atomic = fields["atomic"].get<bool>();
  if (fields.contains("timeout")) invocation.timeout = from_seconds(fields["timeout"]);
  return invocation;
}

network::Link read_link(const Json& fields) {
  return {fields.at("a_end"), fields.value("a_port", ""), fields.at("z_end"), fields.value("z_port", ""),
          fields.value("index", 0)};
}

std::size_t read_count(const Json& fields, const char* name) {
  const Json value = fields.value(name, Json(0U));
  if (!value.is_number_unsigned() || value > 1'000'000'000)
    reject("`{}` must be a whole number, not {}", name, to_text(value));
  return value;
}

}  // namespace interlock::server
