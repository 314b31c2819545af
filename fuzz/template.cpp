// Services' XML templates, with their macros, compiled and checked against the example packages.
#include "base/files.hpp"
#include "interlock/error.hpp"
#include "service/package/catalog.hpp"

namespace {

using namespace interlock;
using service::Package;

std::shared_ptr<Package> example(const std::string& name) {
  const std::string module = "src/yang/" + name + ".yang";
  return std::make_shared<Package>(
      name, Package::Files{{module, read_file(Path("examples/services/packages") / name / module)}});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const service::Catalog kCatalog({{"edge-router", example("edge-router")}, {"vpn", example("vpn")}});
  try {
    const Package package("fuzz", {{"templates/fuzz.xml", std::string(data, size)}});
    check_template(service::Template(package, "templates/fuzz.xml", nullptr), kCatalog);
  } catch (const Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
