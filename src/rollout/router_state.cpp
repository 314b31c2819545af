#include "rollout/router_state.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "fabric/quantity.hpp"

namespace interlock::rollout {

RouterState RouterState::from_json(const Json& value, std::string_view device) {
  if (value.is_null()) return {};
  try {
    RouterState state = {{value.at("select"), value.at("prefix"), value.at("subnet_length")},
                         value.at("number")};
    TextMap<Port> indexes;
    for (const auto& [port, number] : value.at("neighbours").items()) {
      indexes[port] = state.neighbours.size();
      state.neighbours.push_back({port, number});
    }
    for (const Json& table : value.at("layers")) {
      std::vector<Port>& ports = state.layers.emplace_back();
      for (const std::string_view port : fabric::pieces_of(table.get_ref<const std::string&>(), " ")) {
        const auto found = indexes.find(port);
        ports.push_back(found == indexes.end() ? fabric::kNoPort : found->second);
      }
    }
    return state;
  } catch (const Json::exception&) {
    reject("{} has an attribute `fabric` that no deployment wrote; rename or unset it", device);
  }
}

Json RouterState::to_json() const {
  Json value = {{"select", addressing.select},
                {"prefix", addressing.prefix},
                {"subnet_length", addressing.subnet_length},
                {"number", number},
                {"neighbours", Json::object()},
                {"address", addressing.address(number, 0)}};
  for (const Neighbour& neighbour : neighbours) value["neighbours"][neighbour.port] = neighbour.number;
  for (const std::vector<Port>& ports : layers) {
    std::string table;
    for (const Port port : ports) table.append(port == fabric::kNoPort ? "-" : neighbours[port].port) += ' ';
    table.pop_back();
    value["layers"].push_back(std::move(table));
  }
  return value;
}

}  // namespace interlock::rollout
