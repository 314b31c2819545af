#include "cli/fabric_traffic.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "fabric/traffic/matrix.hpp"
#include "fabric/traffic/patterns.hpp"

namespace interlock::cli {
namespace {

fabric::Pattern pattern_of(const FabricTraffic& options) {
  if (options.size && options.sizes) reject("give --size or --sizes, not both");
  if (options.rate.has_value() != options.duration.has_value()) reject("--rate and --duration go together");
  fabric::Pattern pattern = {
      .name = options.pattern, .offset = options.offset, .group = options.group, .rate = options.rate};
  if (options.size) pattern.sizes = fabric::Sizes(fabric::read_bytes(*options.size, "--size"));
  if (options.sizes) pattern.sizes = fabric::Sizes::read(read_file(*options.sizes, 16 << 20), *options.sizes);
  if (options.duration) pattern.duration = fabric::read_time(*options.duration, "--duration");
  return pattern;
}

}  // namespace

void FabricTraffic::add_options(Command& command) {
  command.option("--traffic FILE", &matrix, "Flows from a connection matrix in htsim's format")
      .choice("--workload", &pattern, fabric::pattern_names(), "Flows in this pattern")
      .option("--size BYTES", &size, "Of each flow, or of all that an all-reduce sums (default: 2MB)")
      .option("--sizes FILE", &sizes, "Draw sizes from this cumulative distribution")
      .option("--rate", &rate,
              "Flows a second from each sender, with Poisson arrivals (default: all start at once)")
      .option("--duration TIME", &duration, "With --rate: how long flows arrive")
      .option("--offset", &offset, "Of off-diagonal (default: 1), or of a stencil's rows (default: 42)")
      .option("--group", &group, "Split the endpoints into incasts or collectives of this many")
      .option("--remap", &remap, "Place the workload's endpoints at random");
}

fabric::Workload FabricTraffic::workload(const fabric::Topology& topology, std::uint64_t seed) const {
  if (matrix.has_value() == !pattern.empty()) reject("give either --traffic MATRIX or --workload PATTERN");
  if (matrix && (size || sizes || rate || duration || offset || group)) {
    reject(
        "a matrix fixes its flows, so --size, --sizes, --rate, --duration, --offset and --group go with "
        "--workload");
  }
  fabric::Workload flows = matrix ? fabric::read_matrix(read_file(*matrix), *matrix, topology)
                                  : fabric::make_workload(topology, pattern_of(*this), seed);
  if (remap) fabric::remap(flows, topology, seed);
  return flows;
}

}  // namespace interlock::cli
