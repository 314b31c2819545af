#include "lab/layout.hpp"

#include <sys/stat.h>

#include <fstream>
#include <set>

#include "base/error.hpp"
#include "lab/routing.hpp"
#include "lab/scripts.hpp"
#include "remote/text.hpp"

namespace interlock::lab {
namespace {

namespace fs = std::filesystem;

// Not durably, as no lab outlives the machine's running.
void put(const Path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path) << content << std::flush)) fail_system("cannot write " + path.string());
}

// Returns the public key.
std::string make_key(const Path& path) {
  const Finished made =
      run_process({.arguments = {"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", path}}, "",
                  std::chrono::minutes(1));
  if (made.status != 0) fail(Error::Kind::unavailable, "ssh-keygen failed: {}", trimmed(made.errors));
  return read_file(path.string() + ".pub");
}

std::string for_ssh(std::string text) {
  for (std::size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 2))
    text.insert(at, 1, '%');
  return text;
}

// No interface joins the lab to the machine. ssh is handed a socket that was opened inside the node.
void lay_out_ssh(const Path& folder, const Path& workspace) {
  put(folder / "disk/etc/ssh/sshd_config", kSshdConfiguration);
  put(folder / "disk/etc/ssh/lab_authorized_keys", make_key(folder / "key"));
  put(folder / "known_hosts", "* " + make_key(folder / "disk/etc/ssh/lab_host_key"));
  put(folder / "ssh_config",
      fmt::format(
          "User root\nIdentityFile \"{0}/key\"\nIdentitiesOnly yes\nUserKnownHostsFile \"{0}/known_hosts\"\n"
          "StrictHostKeyChecking yes\nUpdateHostKeys no\nKexAlgorithms curve25519-sha256\n"
          "ProxyUseFdpass yes\nProxyCommand {1} -C {2} lab connect %h %p\n",
          for_ssh(folder), for_ssh(remote::shell_quote(own_program().string())),
          for_ssh(remote::shell_quote(workspace.string()))));
  fs::permissions(folder / "ssh_config", fs::perms::owner_read | fs::perms::owner_write);
}

std::string daemons_file(const Node& node, const Options& options) {
  std::set<std::string> daemons = {"bgpd"};
  if (!node.host) daemons.insert("ospfd");
  if (!node.host) daemons.insert(options.daemons.begin(), options.daemons.end());
  std::string text = "vtysh_enable=yes\nfrr_profile=datacenter\n";
  for (const std::string& daemon : daemons) {
    if (!remote::is_plain(daemon, "") || !fs::exists("/usr/lib/frr/" + daemon))
      reject("FRR has no daemon {}", daemon);
    if (daemon != "zebra" && daemon != "staticd") text += daemon + "=yes\n";
  }
  return text;
}

std::string switch_script(const Node& node, const Path& workspace) {
  std::string text = fmt::format("cd {} && exec {} p4 switch", remote::shell_quote(workspace.string()),
                                 remote::shell_quote(own_program().string()));
  for (const std::string& word : node.p4_switch) text += " " + remote::shell_quote(word);
  return text + "\n";
}

}  // namespace

void lay_out(const Path& folder, const Path& workspace, const Plan& plan, const Options& options) {
  ::umask(022);  // The nodes inherit it, and FRR does not run as root.
  put(folder / "keeper.sh", kKeeperScript);
  put(folder / "boot.sh", kBootScript);
  fs::permissions(folder, fs::perms::owner_all);
  put(folder / "disk/usr/local/sbin/reboot", kRebootScript);
  put(folder / "disk/var/lib/lab/.hushlogin", "");
  put(folder / "disk/etc/frr/vtysh.conf", "service integrated-vtysh-config\n");
  lay_out_ssh(folder, workspace);

  std::string namespaces;
  std::string cables;
  for (const Node& node : plan.nodes) {
    namespaces += fmt::format("netns add {}\n", node.id);
    std::string ports;
    for (const Port& port : node.ports) {
      ports += port.name + "\n";
      const Node& peer = plan.nodes[port.peer];
      if (&peer < &node) continue;
      cables += fmt::format("link add name {} netns {} type veth peer name {} netns {}\n", port.name, node.id,
                            peer.ports[port.peer_port].name, peer.id);
    }
    const Path home = folder / "nodes" / node.id;
    put(home / "ports", ports);
    if (!node.p4_switch.empty()) put(home / "switch.sh", switch_script(node, workspace));
    put(home / "disk/etc/frr/daemons", daemons_file(node, options));
    put(home / "disk/etc/frr/frr.conf",
        "frr defaults datacenter\n" + (options.bare ? "" : routed_configuration(plan, node)));
  }
  put(folder / "wiring", namespaces + cables);
}

}  // namespace interlock::lab
