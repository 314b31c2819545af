"""The examples about a team's server, with loopback and the test's own folder in place of its machines."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from commands import unknown_words
from pages import ROOT, Block, blocks
from postgres import PASSWORD, Postgres, free_port
from team import Team, make_certificate
from workspace import wait_until

NETWORK = """interlock init net --sim; cd net
python3 ../examples/demo/fat_tree.py 4 > a.yml; interlock inventory import a.yml
"""
DAEMON = r"^(interlock (?:-C \S+ )?(?:serve|worker) .*)\n"


def scripts_of(page):
    return [text for language, text in blocks(page) if language in ("sh", "console")]


class Site:
    """Follows scripts in which a server or a worker goes on running."""

    def __init__(self, reader, monkeypatch):
        self.reader, self.home, self.port = reader, reader.home, free_port()
        self.stand_ins = {
            "0.0.0.0:8443": f"127.0.0.1:{self.port}",
            "interlock.example.com:8443": f"127.0.0.1:{self.port}",
            "--listen 8080": "--listen 0",
            "/var/": "~/var/",
        }
        self.certificate, self.key = make_certificate(self.home)
        self.daemons = []
        path = f"{Path(os.environ['INTERLOCK']).parent}:{os.environ['PATH']}"
        for name, value in [("INTERLOCK_CA", self.certificate), ("CURL_CA_BUNDLE", self.certificate),
                            ("no_proxy", "*"), ("HOME", self.home), ("PATH", path)]:
            monkeypatch.setenv(name, str(value))

    def give_certificate(self, folder):
        shutil.copy(self.certificate, self.home / folder / "chain.pem")
        shutil.copy(self.key, self.home / folder / "key.pem")

    def follow(self, script, folder="."):
        """Returns what its commands printed."""
        for shown, local in self.stand_ins.items():
            script = script.replace(shown, local)
        assert not re.search(r"example\.com|0\.0\.0\.0|sudo| /etc/", script), script
        output = ""
        for index, part in enumerate(re.split(DAEMON, script, flags=re.MULTILINE)):
            if index % 2:
                self._start(part, folder)
            elif part:
                output += self.reader.follow([Block("sh", part)], folder)
        return output

    def _start(self, command, folder):
        log = self.home / f"daemon{len(self.daemons)}.log"
        with log.open("w") as errors:
            daemon = subprocess.Popen(f"exec {command}", shell=True, cwd=self.home / folder, stderr=errors)
        self.daemons.append(daemon)

        def ready():
            assert daemon.poll() is None, log.read_text()
            return re.search('"serving"|working for', log.read_text())

        wait_until(ready, command)

    def json(self, command, folder):
        return json.loads(self.follow(f"interlock --json {command} 2> /dev/null\n", folder))

    def close(self):
        for daemon in self.daemons:
            daemon.kill()
            daemon.wait()


@pytest.fixture
def site(reader, monkeypatch):
    site = Site(reader, monkeypatch)
    yield site
    site.close()


def test_a_server_is_set_up_and_used_from_elsewhere(site):
    serve, use, tokens = scripts_of("docs/team.md")
    [curl] = scripts_of("docs/api.md")
    site.follow(NETWORK)
    site.give_certificate("net")
    site.stand_ins["ilk_..."] = re.search(r"ilk_\w+", site.follow(serve, "net"))[0]
    exports = use.splitlines(keepends=True)[0]

    assert "committed" in site.follow(use, "examples/demo")
    assert "on-call" in site.follow(exports + tokens)
    answers = site.follow(exports + curl.replace("curl", "curl --silent --fail"), "net")
    assert answers.count('"name":"upgrade.py"') == 2


def test_the_requests_of_a_task_get_the_answers_shown(workspace):
    workspace.add_devices({"leaf1": {}})
    team = Team(workspace)
    token = team.token("reader", "operator")
    page = (ROOT / "docs/api.md").read_text()
    rows = re.findall(r"^\| `POST (\S+)` \|(?: `(.*?)`)? \|(?: `(.*?)`)?", page, re.MULTILINE)
    task = None
    for path, body, shown in rows:
        answer = team.post(path.replace("/7/", f"/{task}/"), token, body)
        assert set(re.findall(r'"(\w+)"[:,}]', re.sub(r': "\w+"', ":", shown))) <= set(answer)
        task = task or answer["id"]
    assert answer["state"] == "committed" and workspace.sim("leaf1")["attributes"]["mtu"] == 9000


def test_the_units_run_commands_that_exist():
    for unit in ROOT.glob("share/systemd/*.service"):
        [command] = re.findall(r"^ExecStart=(interlock .*)", unit.read_text(), re.MULTILINE)
        defaults = re.findall(r'^Environment="\w+_OPTIONS=(.*)"', unit.read_text(), re.MULTILINE)
        assert list(unknown_words(" ".join([command, *defaults]))) == []


def test_a_deployment_starts_what_its_unit_would(site):
    *steps, options, enable = scripts_of("docs/operations.md")[0].splitlines(keepends=True)
    unit = (ROOT / f"share/systemd/{enable.split()[-1]}.service").read_text()
    settings = dict(re.findall(r"^(\w+)=-?(.*)", unit, re.MULTILINE))
    name, value, file = re.fullmatch(r"echo '(\w+)=(.*)' \| sudo tee (\S+)\n", options).groups()
    assert file == settings["EnvironmentFile"]

    site.follow(re.sub(f"sudo (-u {settings['User']} )?|-o {settings['User']} ", "", "".join(steps)))
    folder = settings["WorkingDirectory"].lstrip("/")
    site.give_certificate(folder)
    site.follow(settings["ExecStart"].replace(f"${name}", value) + "\n", folder)
    assert '"ok"' in site.follow("curl --silent https://interlock.example.com:8443/healthz\n")


@pytest.fixture
def database(site, monkeypatch):
    """A PostgreSQL with TLS and no role for Interlock yet, as the page finds it."""
    with Postgres() as postgres:
        postgres.use_certificate(site.certificate, site.key)
        postgres.sql("DROP ROLE interlock")
        (site.home / ".pgpass").touch(0o600)
        (site.home / ".pgpass").write_text(f"*:*:*:interlock:{PASSWORD}\n")
        monkeypatch.setenv("PGSSLROOTCERT", str(site.certificate))
        administrator = f"PGHOST={postgres.folder} PGPORT={postgres.port} PGUSER=postgres "
        site.stand_ins.update({"db.example.com": f"127.0.0.1:{postgres.port}",
                               "sudo -u postgres ": administrator,
                               "--pwprompt": f"--pwprompt < <(yes {PASSWORD})"})
        yield
        site.close()


def test_a_team_moves_to_postgresql_publishes_grows_and_is_backed_up(site, database):
    _, move, publish, stand_by, work, back_up = scripts_of("docs/operations.md")
    site.follow(NETWORK + "interlock init ../worker; mkdir -p /var/backups/interlock\n")
    assert "Moved 20 devices" in site.follow(move, "net")

    for name in "a", "b":
        site.follow(f"touch templates/{name}.j2; interlock publish\n", "net")
    (site.home / "net/rules/spines.sfp").write_text(
        'constraint global spines { count (d in devices ".*core.*" where $d.drained false) >= 2 }')
    site.follow(publish, "net")
    notes = [version["note"] for version in site.json("versions", "net")["versions"]]
    assert notes[3:] == ["Keep two spines in service", "Back to version 3"]

    site.follow(stand_by)
    assert "standby" in site.follow("interlock task list # exits 1\n", "standby")
    site.follow(work, "worker")
    assert [worker["region"] for worker in site.json("team", "net")["workers"]] == [r"dc2\..*"]

    output = site.follow(back_up, "net")
    assert "is sound" in output and "Restored 20 devices" in output
