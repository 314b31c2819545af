#include "device/function_file.hpp"

#include "base/error.hpp"
#include "base/yaml.hpp"

namespace interlock::device {
namespace {

using rollback::Kind;

constexpr std::string_view kKinds =
    "push, drain, undrain, prepare, unprepare, test, undo-with or irreversible";

std::string text_field(const std::string& key, const Json& value) {
  if (!value.is_string()) reject("`{}` must be text", key);
  return value;
}

Duration seconds_field(const std::string& key, const Json& value) {
  if (!value.is_number() || value <= 0) reject("`{}` must be a number of seconds above zero", key);
  return from_seconds(value);
}

Function::Reconnect read_reconnect(const Json& fields) {
  if (!fields.is_object() || fields.size() != (fields.contains("probe") ? 2 : 1)) {
    reject("`reconnect` takes `deadline` and, if you like, `probe`");
  }
  return {seconds_field("deadline", fields.value("deadline", Json())),
          text_field("probe", fields.value("probe", Json("")))};
}

void read_field(Function& function, const std::string& key, const Json& value) {
  if (key == "kind") {
    const auto kind = rollback::kind_named(text_field(key, value));
    if (!kind || *kind < Kind::test) reject("`kind` must be {}", kKinds);
    function.kind = *kind;
  } else if (key == "undo") {
    function.undo = text_field(key, value);
    if (function.undo.starts_with("f_")) function.undo.erase(0, 2);
  } else if (key == "sets") {
    function.sets.patch(network::Attributes::from_json(value));
  } else if (key == "timeout") {
    function.timeout = seconds_field(key, value);
  } else if (key == "reconnect") {
    function.reconnect = read_reconnect(value);
  } else if (key == "run") {
    if (!value.is_object()) reject("`run` must map each platform to the way to run the function there");
    function.run = value;
  } else if (key != "description") {
    reject("unknown field `{}`; a function has kind, undo, sets, timeout, reconnect, run and description",
           key);
  }
}

// Fills in what follows from the kind.
void complete(Function& function) {
  const Kind kind = function.kind;
  if (kind == Kind::drain || kind == Kind::undrain) {
    function.sets.set("drained", kind == Kind::drain ? "true" : "false");
    if (function.undo.empty()) function.undo = kind == Kind::drain ? "undrain" : "drain";
  }
  if (kind == Kind::push && function.undo.empty()) function.undo = function.name;
  const bool undoable = rollback::writes_device(kind) && kind != Kind::irreversible;
  if (undoable && function.undo.empty()) reject("`undo` must name the function that undoes this one");
  if (!undoable && !function.undo.empty()) reject("a function of kind {} has no `undo`", name_of(kind));
  if (kind == Kind::test && !function.sets.empty()) reject("a test only reads, so it has no `sets`");
}

}  // namespace

std::vector<Function> built_in_functions() {
  std::vector<Function> functions = {
      {"drain", Kind::drain},
      {"undrain", Kind::undrain},
      {"push", Kind::push},
      {.name = "upgrade", .kind = Kind::push, .timeout = std::chrono::minutes(30)},
      {"alloc_ip", Kind::prepare, "dealloc_ip"},
      {"dealloc_ip", Kind::unprepare, "alloc_ip"},
      {"ping_test", Kind::test},
      {"optic_test", Kind::test},
      {"p4_cost", Kind::test},
      {"exec", Kind::test},
      {"diff", Kind::test},
      {"sync_from", Kind::observe},
      {"sync_to", Kind::push},
  };
  for (Function& function : functions) complete(function);
  return functions;
}

Function read_function(Function base, bool built_in, const std::string& text, const std::string& path) {
  const Json fields = parse_yaml(text, path);
  try {
    if (!fields.is_object()) reject("a function is a mapping with `kind` and `run`");
    if (!built_in && !fields.contains("kind")) reject("`kind` is missing; it is {}", kKinds);
    if (built_in && fields.contains("kind") && fields["kind"] != name_of(base.kind)) base.undo.clear();
    for (const auto& [key, value] : fields.items()) read_field(base, key, value);
    complete(base);
  } catch (const Error& error) {
    reject("{}: {}", path, error.what());
  }
  return base;
}

}  // namespace interlock::device
