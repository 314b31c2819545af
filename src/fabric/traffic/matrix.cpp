#include "fabric/traffic/matrix.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/plain_text.hpp"
#include "fabric/graph.hpp"

namespace interlock::fabric {
namespace {

class MatrixReader {
 public:
  explicit MatrixReader(const Topology& topology) : topology_(topology), endpoints_(topology.endpoints()) {}

  void read_line(std::string_view line) {
    const std::size_t arrow = line.find("->");
    words_ = pieces_of(arrow == std::string_view::npos ? line : line.substr(arrow + 2), " \t");
    next_ = 0;
    if (arrow != std::string_view::npos) return read_flow(line.substr(0, arrow));
    if (words_.empty()) return;
    const std::string_view kind = word();
    if (kind == "trigger") return read_trigger();
    if (kind == "failure") return read_failure();
    if (kind != "nodes" && kind != "connections" && kind != "triggers" && kind != "failures") {
      reject("expected Nodes, Connections, a trigger, a failure, or a flow such as `0->1 start 0 size 1000`");
    }
    const std::int64_t count = whole(kind);
    if (kind == "nodes" && count > endpoints_)
      reject("the matrix is for {} endpoints, and the fabric has {}", count, endpoints_);
    if (kind == "nodes") endpoints_ = count;
    if (kind == "connections") announced_ = count;
  }

  Workload finish() && {
    const std::int64_t flows = std::ssize(workload_.flows);
    if (announced_.value_or(flows) != flows)
      reject("it announces {} connections and has {}", *announced_, flows);
    if (flows == 0) reject("it has no flows");
    for (const auto& [name, trigger] : triggers_) {
      if (!trigger.defined) reject("trigger {} is used, and no line defines it", name);
    }
    return std::move(workload_);
  }

 private:
  struct Named {
    Id index;
    bool defined = false;
  };

  bool more() const { return next_ < words_.size(); }

  std::string_view word() {
    if (!more()) reject("the line ends too early");
    return words_[next_++];
  }

  std::int64_t whole(std::string_view what) { return read_whole(word(), what); }

  Id endpoint(std::string_view text) const {
    const std::int64_t number = read_whole(text, "an endpoint");
    if (number >= endpoints_)
      reject("there is no endpoint {}: they are numbered from 0 to {}", number, endpoints_ - 1);
    return number;
  }

  Named& trigger_named(std::int64_t name) {
    const auto [entry, added] = triggers_.emplace(name, Named{static_cast<Id>(workload_.triggers.size())});
    if (added) workload_.triggers.emplace_back();
    return entry->second;
  }

  void read_flow(std::string_view source) {
    if (workload_.flows.size() == kMaxFlows) reject("a matrix can have at most {} flows", kMaxFlows);
    Flow flow = {endpoint(trimmed(source)), endpoint(word())};
    if (flow.from == flow.to) reject("endpoint {} sends to itself", flow.from);
    bool timed = false;
    while (more()) timed |= read_flow_field(flow, word());
    if (flow.bytes == 0) reject("a flow needs a size");
    if (timed == (flow.waits_for != kNone)) reject("a flow needs either a start or a trigger");
    workload_.flows.push_back(flow);
  }

  // True if the field is the start.
  bool read_flow_field(Flow& flow, std::string_view field) {
    if (field == "start") {
      const double start = read_number(word(), field);
      require_within(start, 0, kLongestTime, "start, in picoseconds,");
      flow.start = std::llround(start);
    } else if (field == "size") {
      flow.bytes = read_bytes(word(), field);
    } else if (field == "trigger") {
      flow.waits_for = trigger_named(whole(field)).index;
    } else if (field == "send_done_trigger") {
      flow.on_sent = trigger_named(whole(field)).index;
    } else if (field == "recv_done_trigger") {
      flow.on_received = trigger_named(whole(field)).index;
    } else if (field == "prio") {
      flow.priority = std::min<std::int64_t>(whole(field), kNone);
    } else if (field == "id") {
      whole(field);
    } else {
      reject("a flow has no field {}", quote(field));
    }
    return field == "start";
  }

  void read_trigger() {
    std::optional<std::int64_t> name;
    std::string_view kind;
    std::int64_t count = 0;
    while (more()) {
      const std::string_view field = word();
      if (field == "id") {
        name = whole(field);
      } else if (field == "count") {
        count = whole(field);
      } else {
        kind = field;
      }
    }
    if (!name || (kind != "oneshot" && kind != "multishot" && kind != "barrier")) {
      reject("a trigger needs an id, and one of oneshot, multishot and barrier");
    }
    if (kind == "barrier") require_within(count, 1, 2 * kMaxFlows, "a barrier's count");
    Named& trigger = trigger_named(*name);
    if (std::exchange(trigger.defined, true)) reject("trigger {} is defined twice", *name);
    workload_.triggers[trigger.index] = {kind == "barrier" ? static_cast<Id>(count) : 1, kind == "multishot"};
  }

  // The link is one of the switch's uplinks, or of a core switch's downlinks.
  void read_failure() {
    static const std::map<std::string_view, std::pair<std::string_view, std::string_view>> kRoles = {
        {"tor", {"edge", "aggregation"}},
        {"agg", {"aggregation", "core"}},
        {"core", {"core", "aggregation"}}};
    std::map<std::string_view, std::string_view> fields;
    while (more()) {
      const std::string_view field = word();
      fields[field] = word();
    }
    const auto roles = kRoles.find(fields["switch_type"]);
    if (roles == kRoles.end()) reject("a failure needs a switch_type of TOR, AGG or CORE");
    std::int64_t switches = read_whole(fields["switch_id"], "switch_id"),
                 links = read_whole(fields["link_id"], "link_id");
    if (!graph_) graph_.emplace(topology_);
    for (Id router = 0; router < graph_->routers(); ++router) {
      if (topology_.routers[router].role != roles->second.first || switches-- != 0) continue;
      for (const Arc& arc : graph_->arcs(router)) {
        if (topology_.routers[arc.to].role == roles->second.second && links-- == 0)
          return workload_.failures.push_back({arc.link});
      }
    }
    reject("the fabric has no such link; a failure here names one of a fat tree");
  }

  const Topology& topology_;
  std::optional<Graph> graph_;
  std::int64_t endpoints_;
  std::optional<std::int64_t> announced_;
  std::map<std::int64_t, Named> triggers_;
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
  Workload workload_;
};

}  // namespace

Workload read_matrix(std::string_view text, std::string_view file, const Topology& topology) {
  const std::string lowered = lower_case(utf8_text(text, file));
  MatrixReader reader(topology);
  std::size_t number = 0;
  try {
    for (std::string_view rest = lowered; !rest.empty();) {
      const std::string_view line = take_line(rest);
      ++number;
      reader.read_line(line.substr(0, line.find('#')));
    }
    number = 0;
    return std::move(reader).finish();
  } catch (const Error& error) {
    reject("{}{}: {}", file, number == 0 ? "" : fmt::format(":{}", number), error.what());
  }
}

}  // namespace interlock::fabric
