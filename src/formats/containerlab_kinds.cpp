#include "formats/containerlab_kinds.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace interlock::formats {
namespace {

// A kind's names, each between spaces.
constexpr auto kLabKinds = std::to_array<std::pair<std::string_view, LabKind>>({
    {" linux cvx cumulus_cvx sonic-vs ", {"linux"}},
    {" generic_vm ", {"linux", "clab", "clab@123"}},
    {" nvidia_cumulusvx ", {"linux", "cumulus", "Clab123!"}},
    {" sonic-vm dell_sonic ", {"linux", "admin", "admin"}},
    {" srl nokia_srlinux ", {"nokia_srl", "admin", "NokiaSrl1!"}},
    {" nokia_srsim ", {"alcatel_sros", "admin", "NokiaSros1!"}},
    {" sros nokia_sros ", {"alcatel_sros", "admin", "admin"}},
    {" ceos arista_ceos veos arista_veos ", {"arista_eos", "admin", "admin"}},
    {" crpd juniper_crpd juniper_csrx ", {"juniper_junos", "root", "clab123"}},
    {" vmx juniper_vmx vqfx juniper_vqfx vsrx juniper_vsrx juniper_vjunosrouter juniper_vjunosswitch "
     "juniper_vjunosevolved juniper_cjunosevolved ",
     {"juniper_junos", "admin", "admin@123"}},
    {" xrd cisco_xrd cisco_xrd_vrouter xrv cisco_xrv xrv9k cisco_xrv9k ", {"cisco_xr", "clab", "clab@123"}},
    {" c8000 cisco_c8000 ", {"cisco_xr", "cisco", "cisco123"}},
    {" csr cisco_csr1000v cisco_c8000v cisco_cat9kv ", {"cisco_xe", "admin", "admin"}},
    {" cisco_iol cisco_vios ", {"cisco_ios", "admin", "admin"}},
    {" n9kv cisco_n9kv ", {"cisco_nxos", "admin", "admin"}},
    {" cisco_asav ", {"cisco_asa", "admin", "CiscoAsa1!"}},
    {" aoscx aruba_aoscx ", {"aruba_aoscx", "admin", "admin"}},
    {" ftosv dell_ftosv ", {"dell_os10", "admin", "admin"}},
    {" ros mikrotik_ros ", {"mikrotik_routeros", "admin", "admin"}},
    {" pan paloalto_panos ", {"paloalto_panos", "admin", "Admin@123"}},
    {" checkpoint_cloudguard ", {"checkpoint_gaia", "admin", "admin"}},
    {" fortinet_fortigate ", {"fortinet", "admin", "admin"}},
    {" huawei_vrp ", {"huawei_vrpv8", "admin", "admin"}},
    {" ipinfusion_ocnos ", {"ipinfusion_ocnos", "admin", "admin@123"}},
    {" vyosnetworks_vyos ", {"vyos", "admin", "admin"}},
});

}  // namespace

LabKind lab_kind(std::string_view kind) {
  const std::string spelling = fmt::format(" {} ", kind.substr(kind.starts_with("vr-") ? 3 : 0));
  for (const auto& [names, login] : kLabKinds) {
    if (names.find(spelling) != std::string_view::npos) return login;
  }
  return {};
}

}  // namespace interlock::formats
