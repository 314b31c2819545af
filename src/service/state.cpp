#include "service/state.hpp"

#include "tree/route.hpp"

namespace interlock::service {

std::string_view Shelf::get(std::string_view name) const {
  const Entry* entry = entries_.find({0, name});
  return entry == nullptr ? std::string_view() : *entry->text;
}

void Shelf::set(const std::string& name, std::string text) {
  if (text == get(name)) return;
  if (text.empty()) return entries_.erase({0, name});
  entries_.open({0, name}, [&] { return Entry{name}; }).text =
      std::make_shared<const std::string>(std::move(text));
}

void Shelf::each_change(const Shelf& later,
                        const std::function<void(const std::string&, std::string_view)>& visit) const {
  entries_.each_unshared(later.entries_, [&](const Entry* was, const Entry* is) {
    if (is == nullptr) return visit(was->name, {});
    if (was == nullptr || (was->text != is->text && *was->text != *is->text)) visit(is->name, *is->text);
  });
}

void State::carry(const State& from, const State& to) {
  for (const auto layer :
       {&Layers::data, &Layers::base, &Layers::written, &Layers::cleared, &Layers::deleted}) {
    if ((layers.*layer).children.shares_all_with((from.layers.*layer).children)) {
      layers.*layer = to.layers.*layer;
    } else {
      tree::carry(&(from.layers.*layer), to.layers.*layer, layers.*layer);
    }
  }
  for (const auto shelf : {&State::instances, &State::queue}) {
    if ((this->*shelf).entries().shares_all_with((from.*shelf).entries())) {
      this->*shelf = to.*shelf;
    } else {
      (from.*shelf).each_change(to.*shelf, [&](const std::string& name, std::string_view text) {
        (this->*shelf).set(name, std::string(text));
      });
    }
  }
}

tree::Route device_route(const tree::Node& data, std::string_view device) {
  const tree::Shape& devices = (*data.shape)["tailf-ncs:devices"];
  tree::Route route = {{.shape = &devices}, {.shape = &devices["device"], .value = std::string(device)}};
  route.push_back(tree::stem_within(find(data, route), devices["device"]["config"]));
  return route;
}

}  // namespace interlock::service
