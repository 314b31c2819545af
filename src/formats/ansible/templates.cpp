#include "formats/ansible/templates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/plain_text.hpp"
#include "formats/ansible/hosts.hpp"

namespace interlock::formats::ansible {
namespace {

constexpr std::size_t kMaxTemplateChain = 20;
constexpr std::size_t kMaxFilledBytes = 4 << 20;  // That templates may add to one host.
constexpr std::string_view kNeedsAnsible = "it holds a {{ }} template that only Ansible can evaluate";

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// The text that Ansible wrapped to mark it as encrypted or as not a template, or null.
JsonView wrapped_text(JsonView value) {
  return value.json().starts_with("{\"__ansible_") ? value.first_of({kUnsafe, "__ansible_vault"})
                                                   : JsonView();
}

void append_unwrapped(std::string& out, JsonView value) {
  if (value.json().starts_with("{\"__ansible_")) {
    out += wrapped_text(value).is_null() ? "\"\"" : wrapped_text(value).json();
  } else if (value.is_object() || value.is_array()) {
    value.rewrite(out, [&](std::string_view, JsonView inner) { append_unwrapped(out, inner); });
  } else {
    out += value.json();
  }
}

// The steps of `a.b['c'][0]`, or none for any other expression.
std::vector<std::string_view> variable_path(std::string_view expression) {
  std::vector<std::string_view> steps;
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  while (!expression.empty()) {
    const bool indexed = !steps.empty() && expression[0] == '[';
    if (!steps.empty() && !indexed && expression[0] != '.') return {};
    expression.remove_prefix(steps.empty() ? 0 : 1);
    std::string_view step(expression.begin(), indexed ? std::ranges::find(expression, ']')
                                                      : std::ranges::find_if_not(expression, in_name));
    if (step.empty() || (indexed && step.size() == expression.size())) return {};
    expression.remove_prefix(step.size() + (indexed ? 1 : 0));
    if (indexed && step.size() > 1 && (step[0] == '\'' || step[0] == '"')) {
      step = step.substr(1, step.size() - 2);
    } else if (indexed && !is_exact_number(step)) {
      return {};
    }
    steps.push_back(step);
  }
  return steps;
}

// NAME in lookup('env', 'NAME'), or nothing.
std::string environment_lookup(std::string_view expression) {
  std::string bare(expression);
  std::erase_if(bare, [](char c) { return c == ' ' || c == '\'' || c == '"'; });
  const std::size_t comma = bare.find(',');
  const std::string_view call = std::string_view(bare).substr(0, comma);
  if (!bare.ends_with(')') || (call != "lookup(env" && call != "lookup(ansible.builtin.env")) return {};
  const std::string name = bare.substr(comma + 1, bare.size() - comma - 2);
  return variable_path(name).size() == 1 ? name : "";
}

// After a failure, `reason_` says why and the output is worthless.
class Resolver {
 public:
  Resolver(const Device& host, Secrets& secrets) : secrets_(secrets) {
    for (const auto& member : host.attributes) variables_[member.name()].raw = member.value;
    variables_["inventory_hostname"].value = quote(host.name);
    variables_["inventory_hostname_short"].value = quote(host.name.substr(0, host.name.find('.')));
  }

  void write(Device& host) {
    for (const auto& member : host.attributes) resolve(member.name());
    ObjectBuilder attributes;
    ObjectBuilder unresolved;
    for (const auto& member : host.attributes) {
      const std::string name = member.name();
      Variable& variable = variables_[name];
      if (!variable.reason.empty()) {
        unresolved.set_text(name, variable.reason);
        append_unwrapped(variable.value = "", variable.raw);
      }
      for (auto path = passwords_.lower_bound(std::vector{name});
           path != passwords_.end() && path->front() == name; ++path) {
        std::string value;
        append_hiding(value, JsonView(variable.value), std::span(*path).subspan(1));
        variable.value = std::move(value);
      }
      attributes.set(name, variable.value);
    }
    host.attributes = attributes.finish();
    host.unresolved = unresolved.finish();
  }

 private:
  struct Variable {
    JsonView raw;
    std::string value;
    std::string reason;
  };

  const Variable& resolve(const std::string& name) {
    Variable& variable = variables_[name];
    if (!variable.value.empty() || !variable.reason.empty()) return variable;
    variable.reason = "its templates refer to each other in a circle, or too deeply";
    if (chain_ == kMaxTemplateChain) return variable;
    std::string outer = std::exchange(reason_, "");
    ++chain_;
    append_resolved(variable.value, variable.raw, is_secret_name(name));
    --chain_;
    variable.reason = std::exchange(reason_, std::move(outer));
    return variable;
  }

  void append_resolved(std::string& out, JsonView value, bool secret) {
    if (!holds(value.json(), "{{") && !holds(value.json(), "{%") && !holds(value.json(), "\"__ansible_")) {
      out += value.json();
    } else if (value.is_string()) {
      out += filled(value.text(), secret);
    } else if (value.json().starts_with("{\"__ansible_")) {
      if (is_vault(wrapped_text(value).text())) give_up(kVaultReason);
      append_unwrapped(out, value);
    } else {
      value.rewrite(out, [&](std::string_view name, JsonView inner) {
        if (holds(name, "{{")) give_up(kNeedsAnsible);
        append_resolved(out, inner, secret || is_secret_name(name));
      });
    }
  }

  std::string give_up(std::string_view reason) {
    if (reason_.empty()) reason_ = reason;
    return "null";
  }

  // A template that is one expression keeps the type of its value.
  std::string filled(std::string_view text, bool secret) {
    if (holds(text, "{%") || holds(text, "{#")) return give_up(kNeedsAnsible);
    std::string out;
    for (std::size_t open = 0; (open = text.find("{{")) != std::string_view::npos && reason_.empty();) {
      const std::size_t close = text.find("}}", open);
      if (close == std::string_view::npos) return give_up(kNeedsAnsible);
      const bool whole = out.empty() && open == 0 && close + 2 == text.size();
      std::string value = evaluate(trimmed(text.substr(open + 2, close - open - 2)), secret && whole);
      filled_bytes_ += value.size();
      if (filled_bytes_ > kMaxFilledBytes) return give_up("its templates expand to more than 4 MiB");
      if (whole) return value;
      const JsonView part(value);
      if (!part.is_string() && !part.is_number()) return give_up(kNeedsAnsible);
      if (is_secret_reference(part.text())) return give_up("it joins a password to other text");
      out.append(text.substr(0, open)).append(part.text());
      text.remove_prefix(close + 2);
    }
    return quote(out.append(text));
  }

  std::string evaluate(std::string_view expression, bool secret) {
    if (const std::string name = environment_lookup(expression); secret && !name.empty()) {
      return quote(std::string(kEnvironmentSecret) + name);
    }
    const std::vector<std::string_view> path = variable_path(expression);
    if (path.empty()) return give_up(kNeedsAnsible);
    const std::string name(path[0]);
    if (!variables_.contains(name)) {
      return give_up(
          fmt::format("its template uses `{}`, which the inventory does not define in the clear", name));
    }
    const Variable& variable = resolve(name);
    if (!variable.reason.empty()) return give_up(variable.reason);
    JsonView value(variable.value);
    for (std::size_t step = 1; step < path.size(); ++step) {
      const std::vector<JsonView> items = value.items();
      const std::size_t index = std::strtoul(std::string(path[step]).c_str(), nullptr, 10);
      value = is_exact_number(path[step]) && index < items.size() ? items[index] : value[path[step]];
      if (value.is_null())
        return give_up(fmt::format("its template uses a part of `{}` that is not defined", name));
    }
    if (secret && std::ranges::none_of(path, is_secret_name)) note_password({path.begin(), path.end()});
    std::string copy;
    secrets_.append_copy(copy, path, value);
    return copy;
  }

  // A password is copied from `path`, which may be a copy in its turn.
  void note_password(std::vector<std::string> path) {
    while (!path[0].starts_with("inventory_") && passwords_.insert(path).second) {
      const auto variable = variables_.find(path[0]);
      const std::string text = variable == variables_.end() ? "" : variable->second.raw.text();
      if (!text.starts_with("{{") || !text.ends_with("}}")) return;
      const auto origin = variable_path(trimmed(std::string_view(text).substr(2, text.size() - 4)));
      if (origin.empty()) return;
      path.erase(path.begin());
      path.insert(path.begin(), origin.begin(), origin.end());
    }
  }

  // Appends `value` with a reference in place of the part that `steps` lead to.
  void append_hiding(std::string& out, JsonView value, std::span<const std::string> steps) {
    if (steps.empty()) return secrets_.append_password(out, value);
    if (!value.is_object() && !value.is_array()) {
      out += value.json();
      return;
    }
    std::size_t index = 0;
    value.rewrite(out, [&](std::string_view name, JsonView inner) {
      if (steps[0] == (value.is_array() ? std::to_string(index++) : std::string(name))) {
        append_hiding(out, inner, steps.subspan(1));
      } else {
        out += inner.json();
      }
    });
  }

  Secrets& secrets_;
  std::map<std::string, Variable> variables_;
  std::set<std::vector<std::string>> passwords_;  // The paths that a password is copied from.
  std::string reason_;
  std::size_t chain_ = 0;
  std::size_t filled_bytes_ = 0;
};

}  // namespace

void resolve_templates(Device& host, Secrets& secrets) {
  const std::string& text = host.attributes.text();
  if (holds(text, "{{") || holds(text, "{%") || holds(text, "\"__ansible_"))
    Resolver(host, secrets).write(host);
}

}  // namespace interlock::formats::ansible
