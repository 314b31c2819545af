"""A PostgreSQL cluster in a temporary folder.

Run as a program, it prints the address of its server and keeps it until standard input closes.
"""

import contextlib
import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from workspace import wait_until

PASSWORD = "hunter2-of-the-database"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def program(name):
    return max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"))


class Postgres:
    """Its default collation is a language's, under which names do not sort by their bytes."""

    def __init__(self, parent="/dev/shm"):
        self.folder = Path(tempfile.mkdtemp(prefix="interlock-postgres-", dir=parent))
        self.port = free_port()
        self._databases = 0
        # PostgreSQL refuses to run as root.
        self._account = {"cwd": self.folder}
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
            self._account.update(user="postgres", group="postgres", extra_groups=[])
        subprocess.run([program("initdb"), "--no-sync", "--username=postgres", "--auth-local=trust",
                        "--auth-host=scram-sha-256", "--encoding=UTF8", "--locale=C", "--locale-provider=icu",
                        "--icu-locale=en", "data"], check=True, stdout=subprocess.DEVNULL, **self._account)
        self.start()
        self.sql(f"CREATE ROLE interlock LOGIN CREATEDB PASSWORD '{PASSWORD}'")

    def start(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port),
                 "-k", self.folder, "--wal_keep_size=1GB"],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._account)

        def ready():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            return not subprocess.call([program("pg_isready"), "-q", "-h", self.folder, "-p", str(self.port)])

        wait_until(ready, "PostgreSQL")

    def _psql(self, database):
        return [program("psql"), "-XAtq", "-h", self.folder, "-p", str(self.port), "-U", "postgres",
                f"dbname={database} options=--search_path=interlock"]

    def sql(self, statement, database="postgres"):
        """Runs it as the superuser, and returns what it printed."""
        return subprocess.check_output([*self._psql(database), "-c", statement], text=True).strip()

    @contextlib.contextmanager
    def session(self, database):
        """Gives a function that runs statements, which print nothing, on one connection."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(self._psql(database), text=True, **pipes) as psql:
            def run(statements):
                print(statements, "SELECT 1;", file=psql.stdin, flush=True)
                psql.stdout.readline()

            yield run

    def use_certificate(self, certificate, key):
        """Offers TLS from now on."""
        for file, name in (certificate, "server.crt"), (key, "server.key"):
            copy = Path(shutil.copy(file, self.folder / "data" / name))
            shutil.chown(copy, self.folder.owner())
            copy.chmod(0o600)
        self.sql("ALTER SYSTEM SET ssl = on")
        self.sql("SELECT pg_reload_conf()")
        wait_until(lambda: self.sql("SHOW ssl") == "on", "TLS")

    def holds(self, secret):
        """Whether the bytes were ever written to any database, as its log shows."""
        self.sql("CHECKPOINT")
        return any(secret in file.read_bytes() for file in self.folder.glob("data/pg_wal/0*"))

    def new_database(self):
        self._databases += 1
        name = f"store{self._databases}"
        self.sql(f"CREATE DATABASE {name} OWNER interlock STRATEGY file_copy")
        return name

    def url(self, database, port=None):
        return f"postgresql://interlock:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def signal(self, number):
        """Signals the server and then each of its children, and returns their ids."""
        pid = self.process.pid
        os.kill(pid, signal.SIGSTOP)
        family = [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()), pid]
        for member in family:
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, number)
        return family

    def crash(self):
        family = self.signal(signal.SIGKILL)
        self.process.wait()

        def gone(pid):
            try:
                return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
            except OSError:
                return True

        wait_until(lambda: all(map(gone, family)), "PostgreSQL's end")

    def close(self):
        if self.process.poll() is None:
            self.signal(signal.SIGCONT)
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


if __name__ == "__main__":
    with Postgres() as server:
        print(server.url(""), flush=True)
        sys.stdin.read()
