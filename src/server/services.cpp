#include "server/services.hpp"

#include "cluster/leadership.hpp"
#include "rollout/fabric_functions.hpp"

namespace interlock::server {
namespace {

// `fabric deploy` may run on a machine from which no file reaches this server, so its functions are built in.
void refresh_library(Services& services) {
  const cluster::Version* const version = services.team != nullptr ? &services.team->version() : nullptr;
  if (version != nullptr && version->number == services.last_library_version) return;
  device::Library::Files files =
      version != nullptr ? version->library->files() : services.workspace.library_files();
  files.merge(rollout::missing_fabric_functions(files));
  if (!services.last_library || services.last_library->files() != files)
    services.last_library = std::make_shared<device::Library>(std::move(files));
  if (version != nullptr) services.last_library_version = version->number;
}

}  // namespace

engine::Caller Services::caller(const Request& request, const Json& fields) {
  const Principal& who = *request.principal;
  // Variables such as PATH decide what the server runs, and another machine's mean nothing here.
  const bool is_owner = request.connection->is_local() && request.token.empty();
  engine::Caller caller = own_caller(who.name, is_owner && fields.contains("environment")
                                                   ? fields["environment"].get<Environment>()
                                                   : own_environment());
  caller.permit = request.principal;
  if (who.region) caller.confined_to = who.region->pattern();
  return caller;
}

std::string Services::listen_on_loopback() {
  if (loopback_url.empty()) loopback_url = loop.listen({"127.0.0.1"}, std::nullopt).url();
  return loopback_url;
}

Json Services::settings() const { return team != nullptr ? team->version().settings : workspace.settings(); }

const Path& Services::files_root() const {
  return team != nullptr ? team->version().folder : workspace.root();
}

engine::Caller Services::own_caller(std::string user, Environment environment) {
  auto access = std::make_shared<device::Access>();
  access->workspace = workspace.root();
  access->settings = settings();
  access->environment = std::move(environment);
  refresh_library(*this);
  return {std::move(user), std::move(access), last_library};
}

}  // namespace interlock::server
