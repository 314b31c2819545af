#pragma once

#include <string_view>

// What runs inside a lab. Each script starts in the lab's folder.
namespace interlock::lab {

// Process 1 of a PID namespace that holds the whole lab, so that however it ends, the kernel ends the rest
// and frees every namespace. Like the next script, it reads its own number from the machine's /proc.
inline constexpr std::string_view kKeeperScript = R"sh(set -e
read -r stat < /proc/self/stat; echo "$stat" > keeper.new; mv keeper.new keeper
mount -n -t tmpfs lab /run
ip -batch wiring
for folder in nodes/*; do
  node=${folder#nodes/}
  while :; do
    nsenter --net="/run/netns/$node" unshare --pid --fork --mount --uts --ipc sh boot.sh "$node" \
      >> "$folder/log" 2>&1 || touch "$folder/failed"
    rm -f "$folder/init"
    for port in $(cat "$folder/ports"); do ip -n "$node" link set dev "$port" down || :; done
    sleep 1
  done &
done
while [ -e keeper ]; do sleep 2; done  # A lab goes with its workspace.
)sh";

// Process 1 of one node. What it writes to the system's folders lasts until the lab goes down, and is its
// own.
inline constexpr std::string_view kBootScript = R"sh(set -e
read -r stat < /proc/self/stat
node=$1
disk=/run/disks/$node
[ -d "$disk" ] || first=yes
for top in etc usr var opt; do
  mkdir -p "$disk/$top" "$disk/$top.work"
  [ ! -d "/$top" ] || mount -n -t overlay -o "lowerdir=/$top,upperdir=$disk/$top,workdir=$disk/$top.work" disk "/$top"
done
mount -n -t tmpfs run /run
mount -n -t proc proc /proc
mount -n -t sysfs -o ro sys /sys
echo "$node" > /proc/sys/kernel/hostname
mkdir -p /run/sshd /run/frr /run/tmp
chmod 1777 /run/tmp

if [ "$first" ]; then
  rm -rf /etc/frr /var/log/frr /var/tmp/frr /etc/systemd/system/multi-user.target.wants
  mkdir -p /var/log/frr
  cp -R disk/. "nodes/$node/disk/." /
  chown -R frr:frr /etc/frr /var/log/frr
  chmod 600 /etc/ssh/lab_host_key
  chmod 755 /usr/local/sbin/reboot
  sed -i 's|^root:.*|root:x:0:0:root:/var/lib/lab:/bin/sh|' /etc/passwd
  echo 'root:NP:::::::' > /etc/shadow  # No password fits, and the machine's own accounts have none here.
fi
chown frr:frr /run/frr

tune() { for file in /proc/sys/net/$1; do echo "$2" 2> /dev/null > "$file" || :; done; }
tune ipv4/ip_forward 1
tune ipv6/conf/all/forwarding 1
tune 'ipv4/conf/*/rp_filter' 0
tune 'ipv4/conf/*/ignore_routes_with_linkdown' 1
tune 'ipv6/conf/*/accept_dad' 0
tune ipv4/fib_multipath_hash_policy 1
# Where the kernel allows, each router hashes flows its own way, so that all paths are used.
tune ipv4/fib_multipath_hash_fields 55
tune ipv4/fib_multipath_hash_policy 3
tune ipv4/fib_multipath_hash_seed "${stat%% *}"
for port in lo $(cat "nodes/$node/ports"); do
  echo "address flush dev $port"; echo "link set dev $port down"; echo "link set dev $port up"
done | ip -batch -
ip route flush table main 2> /dev/null || :
ip nexthop flush > /dev/null 2>&1 || :

if [ -e "nodes/$node/switch.sh" ]; then
  sh "nodes/$node/switch.sh" 2> /run/switch.log &
  until grep -qs ^Forwarding /run/switch.log; do
    kill -0 $! 2> /dev/null || { cat /run/switch.log; exit 1; }
    sleep 0.1
  done
fi

for daemon in zebra mgmtd staticd $(sed -n 's/=yes$//p' /etc/frr/daemons | grep 'd$'); do
  [ "$daemon" != mgmtd ] || [ -x /usr/lib/frr/mgmtd ] || continue
  (cd / && "/usr/lib/frr/$daemon" -d -F datacenter -P 0)
done
vtysh -b || [ -z "$first" ]
for unit in /etc/systemd/system/multi-user.target.wants/*.service; do
  [ ! -e "$unit" ] || sh -c "$(sed -n 's/^ExecStart=//p' "$unit")" &
done
/usr/sbin/sshd -E /var/log/sshd.log
echo "$stat" > "nodes/$node/init.new"; mv "nodes/$node/init.new" "nodes/$node/init"

trap 'exit 0' TERM
while :; do sleep 86400 & wait $! || :; done
)sh";

inline constexpr std::string_view kRebootScript = "#!/bin/sh\nkill -TERM 1\n";

inline constexpr std::string_view kSshdConfiguration = R"(AddressFamily inet
HostKey /etc/ssh/lab_host_key
AuthorizedKeysFile /etc/ssh/lab_authorized_keys
StrictModes no
UsePAM no
PrintMotd no
MaxStartups 100
SetEnv TMPDIR=/run/tmp
Subsystem sftp internal-sftp
)";

}  // namespace interlock::lab
