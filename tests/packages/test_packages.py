"""Installs each package outside the checkout, and changes a network with it. `make test-packages` runs this.

The tests that install from git take the last commit.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pages import ROOT, Reader, blocks

pytestmark = pytest.mark.skipif("INTERLOCK_PACKAGES" not in os.environ, reason="`make test-packages` runs it")

PROGRAM = """
import sys
from interlock import Network, Task, f_drain, f_push, f_undrain
with Task(sys.argv[1]):
    spines = Network("spine.*")
    spines.apply(f_drain)
    spines.set("firmware", "9.2")
    spines.apply(f_push)
    spines.apply(f_undrain)
"""


def package(pattern):
    [found] = Path(os.environ["INTERLOCK_PACKAGES"]).glob(pattern)
    return found


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit():
    return run("git", "-C", ROOT, "rev-parse", "HEAD").strip()


@pytest.fixture(scope="module")
def usr(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    run("dpkg-deb", "--extract", package("*.deb"), root)
    return root / "usr"


@pytest.fixture
def network(usr, new_workspace, tmp_path, monkeypatch):
    """A workspace, whose server is to be started by what the test installs. The spines end up upgraded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INTERLOCK", str(usr / "bin/interlock"))
    monkeypatch.setenv("PATH", str(usr / "bin"), prepend=os.pathsep)
    workspace = new_workspace()
    workspace.add_devices({"spine1": {}, "spine2": {}})
    workspace.cli("stop")
    return workspace


def assert_upgraded(network):
    spine = network.sim("spine2")
    assert spine["calls"] == ["drain", "push", "undrain"] and spine["attributes"]["firmware"] == "9.2"


def test_the_deb_runs_the_tutorial_from_its_own_files(usr, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERLOCK", str(usr / "bin/interlock"))
    reader = Reader(tmp_path)
    try:
        page = usr / "share/doc/interlock/docs/tutorial.md"
        reader.follow([block for block in blocks(page) if not block.text.startswith("# In the lab")],
                      folder=usr / "share/doc/interlock")
    finally:
        reader.close()


def test_the_deb_has_all_that_the_program_finds_in_the_build_tree(usr):
    built = Path(os.environ["INTERLOCK"]).parents[1] / "share/interlock"
    wanted = run("find", "-L", ".", "-type", "f", "!", "-name", "*.pyc", cwd=built).split()
    assert wanted and [name for name in wanted if not (usr / "share/interlock" / name).is_file()] == []
    assert [link for link in usr.rglob("*") if link.is_symlink() and usr not in link.resolve().parents] == []
    assert {unit.name for unit in usr.glob("lib/systemd/system/*")} == {
        unit.name for unit in ROOT.glob("share/**/*.service")}


@pytest.mark.skipif(os.geteuid() != 0, reason="dpkg needs root")
def test_dpkg_installs_and_removes_the_deb(tmp_path):
    """On layers over the system's folders, which only this test sees."""
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "layers").mkdir()
    output = run("unshare", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-ec", """
        mount -n -t tmpfs layers layers
        mount -n -t tmpfs run /run
        for top in etc usr var; do
          layer=$PWD/layers/$top; mkdir $layer $layer.work
          mount -n -t overlay -o lowerdir=/$top,upperdir=$layer,workdir=$layer.work top /$top
        done
        dpkg --path-include '*' --install "$0" >&2
        interlock init net --sim >&2
        printf 'name\\nspine1\\n' > devices.csv
        interlock -C net inventory import devices.csv >&2
        python3 program.py net
        man interlock | grep -q 'interlock task rollback'
        interlock -C net --json sim show spine1
        interlock -C net stop >&2
        dpkg --purge interlock >&2
        test ! -e /usr/share/interlock
        """, package("*.deb"), cwd=tmp_path, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
    assert json.loads(output)["attributes"] == {"firmware": "9.2"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_the_python_api(source, network, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "venv")
    python = tmp_path / "venv/bin/python"
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--ignore-installed",
        package("*.whl") if source == "wheel" else f"git+file://{ROOT}@{commit()}")
    run(python, "-c", PROGRAM, network.path)
    assert_upgraded(network)
    place, version = run(python, "-c", "import interlock, importlib.metadata as m; "
                         "print(interlock.__path__[0], m.version('interlock'))").split()
    assert tmp_path in Path(place).parents and (Path(place) / "py.typed").exists()
    assert network.cli("--version").stdout.split() == ["interlock", version]


@pytest.mark.parametrize("source", ["archive", "git"])
def test_cmake_finds_the_cpp_api(source, network, tmp_path):
    shutil.copytree(ROOT / "examples/cpp", "project")
    if source == "archive":
        shutil.unpack_archive(package("*.tar.gz"))
        options = [f"-DCMAKE_PREFIX_PATH={next(tmp_path.glob('interlock-cpp-*'))}"]
    else:
        options = [f"-DINTERLOCK_GIT=file://{ROOT}", f"-DINTERLOCK_GIT_TAG={commit()}"]
    run("cmake", "-G", "Ninja", "-S", "project", "-B", "build", *options)
    run("cmake", "--build", "build", "--parallel", 2)
    assert "committed" in run("build/upgrade", network.path, "spine.*", "9.2")
    assert_upgraded(network)
