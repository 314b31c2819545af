"""A private sshd on loopback, with users of its own in a mount namespace."""

import os
import socket
import subprocess
from pathlib import Path

import pytest
from workspace import wait_until

PASSWORD = "planted pa$$'word-41c9"


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


class Sshd:
    """Lets root in with a key or with PASSWORD. `before` is shell that runs first, in its namespaces."""

    def __init__(self, folder, ports, configuration, before=""):
        if os.geteuid() != 0:
            pytest.skip("a private sshd needs root")
        self.folder = folder
        self.ports = ports
        host_key = new_key(folder / "host_key")
        new_key(folder / "key")
        (folder / "known_hosts").write_text("".join(f"[127.0.0.1]:{port} {host_key}" for port in ports))
        (folder / "ssh_config").write_text("")
        hashed = subprocess.check_output(["openssl", "passwd", "-5", "-stdin"], input=PASSWORD, text=True)
        (folder / "shadow").write_text(f"root:{hashed.strip()}:19000:0:99999:7:::\n")
        # A shell and a home that read no start-up files.
        others = [
            line for line in Path("/etc/passwd").read_text().splitlines() if not line.startswith("root:")
        ]
        (folder / "passwd").write_text("\n".join([f"root:x:0:0::{folder}:/bin/sh", *others, ""]))
        (folder / "sshd_config").write_text(
            "".join(f"ListenAddress 127.0.0.1:{port}\n" for port in ports)
            + f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/key.pub\nPidFile none\n"
            f"StrictModes no\nUsePAM no\nPermitRootLogin yes\nMaxStartups 200\n"
            f"KexAlgorithms curve25519-sha256@libssh.org\n{configuration}\n"
        )
        script = f"""
            mount --bind passwd /etc/passwd; mount --bind shadow /etc/shadow
            mount -t tmpfs -o mode=755 none /run; mkdir /run/sshd; mount -t tmpfs none /var/log
            {before}
            /usr/sbin/sshd -D -f sshd_config -E {folder}/sshd.log & wait"""
        (folder / "sshd.log").touch()
        self._process = subprocess.Popen(
            ["unshare", "--mount", "--pid", "--mount-proc", "--kill-child", "sh", "-ec", script], cwd=folder
        )
        wait_until(lambda: self.log().count("Server listening") == len(ports) or self._process.poll(), "sshd")
        assert self._process.poll() is None, self.log()

    def log(self):
        return (self.folder / "sshd.log").read_text()

    def logins(self):
        """How many times a client has presented a credential."""
        return self.log().count("Accepted ") + self.log().count("Failed ")

    def settings(self, index=0, **more):
        """The connection settings of the device on one port."""
        return {
            "host": "127.0.0.1",
            "port": self.ports[index],
            "username": "root",
            **{
                name: str(self.folder / file)
                for name, file in (
                    ("ssh_key", "key"),
                    ("known_hosts", "known_hosts"),
                    ("ssh_config", "ssh_config"),
                )
            },
            **more,
        }

    def path_inside(self, path):
        return Path(f"/proc/{self._process.pid}/root{path}")

    def close(self):
        self._process.kill()
        self._process.wait()


def everything_kept(workspace):
    """All that the workspace's server has stored or logged, and the arguments of every process."""
    files = [path for path in (workspace.path / ".interlock").rglob("*") if path.is_file()]
    found = b"".join(path.read_bytes() for path in files)
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += path.read_bytes()
        except OSError:
            continue
    return found
