"""FRR behind a private sshd."""

import subprocess

from sshd import Sshd, free_ports

FIRST = """hostname edge
ip route 192.0.2.0/24 blackhole
interface lo
 description first
"""

START_FRR = """
    mount -t tmpfs none /etc/frr; mount -t tmpfs none /var/tmp; mkdir /run/frr
    cp first.conf /etc/frr/frr.conf; echo 'service integrated-vtysh-config' > /etc/frr/vtysh.conf
    chown -R frr:frr /etc/frr /run/frr
    unshare --net sh -ec 'for daemon in zebra staticd bgpd; do /usr/lib/frr/$daemon -d -P 0 2> frr.log; done'
    vtysh -b > frr.log 2>&1
    """


class Router(Sshd):
    """Port 0 gives FRR's vtysh, port 1 a shell, and port 2 a command line that needs `enable`."""

    def __init__(self, folder):
        ports = free_ports(3)
        (folder / "first.conf").write_text(FIRST)
        (folder / "guarded.sh").write_text(
            """
            while printf 'edge> ' && read -r line; do
              [ "$line" = enable ] || continue
              stty -echo; printf 'Password: '; read -r word; stty echo; echo
              [ "$word" = planted-enable ] && exec vtysh
              echo '% Access denied'
            done"""
        )
        super().__init__(
            folder,
            ports,
            f"Match LocalPort {ports[0]}\nForceCommand vtysh\n"
            f"Match LocalPort {ports[2]}\nForceCommand sh guarded.sh",
            START_FRR,
        )

    def vtysh(self, *commands):
        words = [word for command in commands for word in ("-c", command)]
        return subprocess.check_output(
            [
                "vtysh",
                "--vty_socket",
                self.path_inside("/run/frr"),
                "--config_dir",
                self.path_inside("/etc/frr"),
                *words,
            ],
            text=True,
        )

    def running(self):
        return self.vtysh("show running-config")

    def startup(self):
        return self.path_inside("/etc/frr/frr.conf").read_text()
