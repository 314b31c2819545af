#include "rollout/fabric_functions.hpp"

namespace interlock::rollout {
namespace {

// The arithmetic of addresses and DSCP values is that of addressing.hpp.
constexpr std::string_view kFabricFunction = R"yaml(description: >-
  Makes a router's addresses, rules and routing tables those of its attribute `fabric`, or removes them if it has
  none. Layer N is table 7700 + N. Add an entry under `run` for each other platform in your fabric.
kind: push
run:
  linux: |
    {% set wanted = fabric | default({}, true) %}
    # Unlike echo, it reads no escapes, by which a value could become a command of its own.
    say() { printf '%s\n' "$*"; }
    facts() {
      ip -o link show up | sed 's/^[0-9]*: \([^:@]*\).*/up \1/'
      ip -4 -o address show dev lo label lo:fabric | sed 's/^/address /'
      ip -4 rule show | sed -n 's/^\(77[01][0-9]\):.* proto 177 *$/rule \1/p'
      ip -4 route show table all proto 177 | sed 's/^/route /'
    {% if wanted %}
      say own {{ wanted.select }} {{ wanted.prefix | replace(".", " ") | replace("/", " ") }} \
        {{ wanted.subnet_length }} {{ wanted.number }}
    {% for port in wanted.neighbours %}
      say neighbour {{ port }} {{ wanted.neighbours[port] }}
    {% endfor %}
    {% for ports in wanted.layers %}
      say layer {{ loop.index0 }} {{ ports }}
    {% endfor %}
    {% endif %}
    }
    # Prints the commands for `ip -batch`. A route is replaced in place, so no packet misses it.
    changes() {
      facts | awk '
        function ip(layer, number, host,  n) {
          n = base + (by_address ? layer : 0) * 2 ^ (32 - block) + number * 2 ^ (32 - subnet) + host
          return int(n / 2 ^ 24) "." int(n / 2 ^ 16) % 256 "." int(n / 256) % 256 "." n % 256
        }
        $1 == "up" { up[$2] = 1 }
        $1 == "address" { addresses[$5] = 1 }
        $1 == "rule" { rules[$2] = 1 }
        $1 == "route" { routes[$2 " table " $8] = $4 " dev " $6 }
        $1 == "own" {
          by_address = $2 == "address"; base = (($3 * 256 + $4) * 256 + $5) * 256 + $6
          block = $7 + 4; subnet = $8; own = $9
        }
        $1 == "neighbour" { neighbours[$2] = $3 }
        $1 == "layer" {
          address = ip($2, own, 1)
          if (!((address "/32") in addresses)) print "address add " address "/32 dev lo label lo:fabric"
          addresses[address "/32"] = 0
          for (i = 3; i <= NF; i++) {
            if (!($i in up)) continue
            route = ip($2, i - 3, 0) "/" subnet " table " (7700 + $2)
            hop = ip(0, neighbours[$i], 1) " dev " $i
            if (routes[route] != hop) print "route replace " route " via " hop " onlink src " address " proto 177"
            delete routes[route]
          }
          mark = by_address || $2 == 0 ? "" : " fwmark " $2 * 2 ^ 24 "/0x0f000000"
          if (!((7715 - $2) in rules)) {
            print "rule add priority " (7715 - $2) " to " ip($2, 0, 0) "/" block mark " table " (7700 + $2) " proto 177"
          }
          delete rules[7715 - $2]
        }
        END {
          for (rule in rules) print "rule del priority " rule " proto 177"
          for (route in routes) print "route del " route " proto 177"
          for (address in addresses) if (addresses[address]) print "address del " address " dev lo"
        }'
    }
    commands=$(changes)
    say "$commands" | ip -batch -
    [ -z "$(changes)" ] || { echo "the kernel did not take all the routes"; exit 1; }
    {% if wanted and wanted.select == "dscp" %}
    nft -f - <<END
    table ip interlock_fabric
    delete table ip interlock_fabric
    table ip interlock_fabric {
      chain choose {
        meta mark set meta mark & 0xf0ffffff
    {% for layer in range(1, wanted.layers | length) %}
        ip dscp {{ 4 * layer - 1 }} meta mark set meta mark | {{ layer * 2 ** 24 }}
    {% endfor %}
      }
      chain transit {
        type filter hook prerouting priority mangle; ip daddr {{ wanted.prefix | ip_network }} jump choose
      }
      chain own {
        type route hook output priority mangle; ip daddr {{ wanted.prefix | ip_network }} jump choose
      }
    }
    END
    {% else %}
    if nft list table ip interlock_fabric > /dev/null 2>&1; then nft delete table ip interlock_fabric; fi
    {% endif %}

    # The router runs this script again when it boots, and until all its ports are up.
    if [ "$1" = boot ]; then
    {% for port in wanted.neighbours | default([]) %}
      ip -o link show dev {{ port }} up | grep -q .
    {% endfor %}
      exit 0
    fi
    # A router that is only a network namespace has the files of another machine.
    [ /proc/self/ns/net -ef /proc/1/ns/net ] || exit 0
    script=/etc/interlock-fabric.sh
    unit=/etc/systemd/system/interlock-fabric.service
    enabled=/etc/systemd/system/multi-user.target.wants/interlock-fabric.service
    {% set settings = connection if connection is defined and connection is mapping else device %}
    {% if wanted and settings.get("save") | string | lower != "false" %}
    cp "$0" $script.new && mv $script.new $script
    mkdir -p "${enabled%/*}"
    printf '%s\n' '[Unit]' 'Description=Routing layers from Interlock' 'After=network.target frr.service nftables.service' \
      'StartLimitIntervalSec=0' '[Service]' "ExecStart=/bin/sh -e $script boot" 'Restart=on-failure' \
      'RestartSec=5' '[Install]' 'WantedBy=multi-user.target' > $unit
    ln -sf $unit $enabled
    {% elif not wanted %}
    rm -f $enabled $unit $script
    {% endif %}
)yaml";

constexpr std::string_view kReadyFunction =
    R"yaml(description: Passes if a router could forward along the layers of a fabric.
kind: test
run:
  linux: |
    refuse() { echo "$1"; exit 1; }
    setting() { cat "/proc/sys/net/ipv4/conf/all/$2" "/proc/sys/net/ipv4/conf/$1/$2" | sort -n | tail -n 1; }
    {% if args.select == "dscp" %}
    command -v nft > /dev/null || refuse "choosing layers by DSCP needs the program nft"
    {% endif %}
    {% set prefix = args.prefix | ip_network %}
    routes_in() { for part in "$@"; do ip -4 route show root "$part"; done | sort -u; }
    [ "$(routes_in {{ prefix }})" = "$(routes_in {% for own in args.subnets[name] %}{{ own }} {% endfor %})" ] ||
      refuse "it has other routes within {{ prefix }}; choose another --prefix"
    {% if fabric is not defined %}
    echo "$SSH_CONNECTION" | awk -F '[. ]' -v first={{ prefix[0] | int }} -v size={{ prefix.num_addresses }} '
      { n = (($1 * 256 + $2) * 256 + $3) * 256 + $4 - first; exit (n >= 0 && n < size + 0) }' ||
      refuse "it is managed from within {{ prefix }}; choose another --prefix"
    {% endif %}
    {% for port in args.ports[name] %}
    port={{ port }}
    ip -o link show dev "$port" | grep -q LOWER_UP || refuse "$port is not up"
    grep -qx 1 "/proc/sys/net/ipv4/conf/$port/forwarding" || refuse "$port does not forward IPv4"
    [ "$(setting "$port" rp_filter)" != 1 ] || refuse "$port has a strict rp_filter, and layers are not symmetric"
    [ "$(setting "$port" arp_ignore)" = 0 ] || refuse "$port has arp_ignore set, and next hops are on lo"
    {% endfor %}
)yaml";

}  // namespace

std::vector<Path> provide_fabric_functions(const Path& workspace) {
  std::map<std::string, std::string> present;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(workspace / "functions", no_folder))
    present.emplace("functions" / entry.path().filename(), "");
  std::vector<Path> written;
  for (const auto& [name, text] : missing_fabric_functions(present)) {
    create_directories(workspace / "functions");
    write_file(written.emplace_back(workspace / name), text);
  }
  return written;
}

std::map<std::string, std::string> missing_fabric_functions(const std::map<std::string, std::string>& files) {
  std::map<std::string, std::string> missing;
  for (const auto& [name, text] : {std::pair<std::string, std::string_view>("fabric", kFabricFunction),
                                   {"fabric_ready", kReadyFunction}}) {
    bool defined = false;
    for (const char* folder : {"functions/", "functions/f_"})
      defined = defined || files.contains(folder + name + ".yaml") || files.contains(folder + name + ".yml");
    if (!defined) missing.emplace("functions/" + name + ".yaml", text);
  }
  return missing;
}

}  // namespace interlock::rollout
