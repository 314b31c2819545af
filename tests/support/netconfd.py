"""Instances of netconfd behind one private sshd, and ncclient to look at them with."""

import contextlib
import tempfile
from pathlib import Path

from lxml import etree
from ncclient import manager
from sshd import Sshd, free_ports

NETCONF = "urn:ietf:params:xml:ns:netconf:base:1.0"
IETF = ["--module=iana-if-type", "--module=ietf-interfaces", "--module=ietf-ip", "--module=ietf-system"]

# What the standard modules lack: a constraint that only a commit checks, and lists in the user's order.
OWN_MODULE = """module pump {
  namespace "urn:example:pump"; prefix p; revision 2024-01-01;
  container pump {
    leaf limit { type uint8; }
    leaf speed { type uint8; must "not(../limit) or . <= ../limit"; }
    leaf note { type string; }
    list rule { key name; ordered-by user; leaf name { type string; } leaf action { type string; } }
  }
}
"""


def interfaces(*entries):
    """XML for entries given as (name, more XML)."""
    body = "".join(
        f"<interface><name>{name}</name><type xmlns:t='urn:ietf:params:xml:ns:yang:iana-if-type'>"
        f"t:ethernetCsmacd</type>{more}</interface>"
        for name, more in entries
    )
    return f"<interfaces xmlns='urn:ietf:params:xml:ns:yang:ietf-interfaces'>{body}</interfaces>"


def pump(body):
    return f"<pump xmlns='urn:example:pump'>{body}</pump>"


class Netconfd:
    """One instance for each list of options."""

    def __init__(self, *options):
        self._folder = tempfile.TemporaryDirectory(prefix="nc", dir="/tmp")  # Socket paths must be short.
        folder = Path(self._folder.name)
        (folder / "pump.yang").write_text(OWN_MODULE)
        (folder / ".yuma").mkdir()
        ports = free_ports(len(options))
        starts = []
        for port, own in zip(ports, options):
            (folder / str(port)).mkdir()
            (folder / f"{port}/startup-cfg.xml").write_text(f'<config xmlns="{NETCONF}"/>')
            (folder / f"{port}/startup-cfg-txid.txt").write_text("0\n")
            starts.append(
                f"(cd {port}; netconfd {' '.join(IETF + own)} --module={folder}/pump.yang "
                f"--port={port} --superuser=root --ncxserver-sockname={folder}/{port}/s "
                f"--startup={folder}/{port}/startup-cfg.xml > log 2>&1 &)"
            )
        starts += [f"until [ -S {port}/s ]; do sleep 0.02; done" for port in ports]
        sockets = " ".join(f"--ncxserver-sockname={port}@{folder}/{port}/s" for port in ports)
        self.sshd = Sshd(
            folder, ports, f"Subsystem netconf /usr/sbin/netconf-subsystem {sockets}", "\n".join(starts)
        )
        self._clients = {}

    def devices(self, *indexes, **more):
        return {f"r{index}": self.sshd.settings(index, driver="netconf", **more) for index in indexes}

    def connect(self, index):
        return manager.connect(
            host="127.0.0.1",
            port=self.sshd.ports[index],
            username="root",
            key_filename=str(self.sshd.folder / "key"),
            hostkey_verify=False,
            allow_agent=False,
            look_for_keys=False,
        )

    def client(self, index):
        if index not in self._clients:
            self._clients[index] = self.connect(index)
        return self._clients[index]

    def tree(self, index, source="running"):
        return self.client(index).get_config(source).data_ele

    def running(self, index):
        return etree.tostring(self.tree(index), method="c14n").decode()

    def values(self, index, name, source="running"):
        """The text of each element with that name."""
        return [node.text for node in self.tree(index, source).iter(f"{{*}}{name}")]

    def by_hand(self, index, xml, **options):
        client = self.client(index)
        target = "candidate" if ":candidate" in client.server_capabilities else "running"
        client.edit_config(
            f"<config xmlns='{NETCONF}' xmlns:nc='{NETCONF}'>{xml}</config>", target=target, **options
        )
        if target == "candidate":
            client.commit()

    def reset(self, index, xml):
        """Leaves the device with just that configuration."""
        names = [etree.QName(top) for top in self.tree(index) if etree.QName(top).localname != "nacm"]
        if names:
            self.by_hand(
                index,
                "".join(
                    f"<{name.localname} xmlns='{name.namespace}' nc:operation='delete'/>" for name in names
                ),
            )
        self.by_hand(index, xml)

    def close(self):
        for client in self._clients.values():
            with contextlib.suppress(Exception):
                client.close_session()
        self.sshd.close()
        self._folder.cleanup()
