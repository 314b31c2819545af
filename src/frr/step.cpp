#include "frr/step.hpp"

#include "base/error.hpp"
#include "remote/text.hpp"

namespace interlock::frr {

Json Step::input(const std::string& argument, const std::string& attribute) const {
  Json value = request.job.arguments.contains(argument) ? request.job.arguments[argument] : Json();
  if (value.is_object()) value = value.value(request.call.device, Json());
  if (!value.is_null() || attribute.empty())
    return request.secrets.resolve_all(value, "the argument " + argument);
  return request.secrets.resolve_all(request.call.record.attributes.get(attribute),
                                     "the attribute " + attribute);
}

std::vector<std::string> Step::names(const std::string& argument, const std::string& attribute) const {
  std::vector<std::string> names;
  for (const Json& name : input(argument, attribute)) {
    if (!name.is_string() || !remote::is_plain(name.get_ref<const std::string&>(), "._:/%@-")) {
      reject("{} is not a valid `{}`", to_text(name), argument);
    }
    names.push_back(name);
  }
  return names;
}

}  // namespace interlock::frr
