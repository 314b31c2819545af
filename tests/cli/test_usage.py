"""How the words of a command line are read, and what is said of mistakes in them."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from commands import command_tree
from workspace import wait_until

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def router(workspace):
    workspace.add_devices({"r1": {}})
    workspace.write("drain.occam", 'print(args); Network("r1").apply(f_drain)')
    return workspace


@pytest.mark.parametrize("words, passed, dry", [
    ("drain.occam --image a.bin --dry-run", ["--image", "a.bin"], True),
    ("--dry-run drain.occam -x --lock-timeout 5 [a,b] --on-failure=hold ''", ["-x", "[a,b]", ""], True),
    ("drain.occam -C. -host a —dry-run", ["-host", "a"], True),
    ("drain.occam --version 9.2", ["--version", "9.2"], False),
    ("drain.occam a -- --check --dry-run --", ["a", "--check", "--dry-run", "--"], False),
    ("-- drain.occam run", ["run"], False),
])
def test_options_of_run_count_among_those_of_the_script(router, words, passed, dry):
    run = router.cli("--json", "run", *shlex.split(words))
    assert str(passed) in run.stderr and json.loads(run.stdout)["arguments"] == passed
    assert router.sim("r1")["drained"] != dry


def test_a_misspelt_dry_run_changes_nothing(router):
    for word in "--dryrun", "--dry_run", "--dyr-run", "-dry-run", "--check", "--check-only", "–check":
        assert "did you mean --dry-run?" in router.cli("run", "drain.occam", word, status=2).stderr
    assert router.sim("r1")["calls"] == []


def test_exec_passes_on_the_options_of_a_command(router):
    [device] = router.json("exec", "r1", "show", "-c", "1", "--timeout", "30")["devices"]
    assert device["outcome"] == "unchanged"
    assert "did you mean --timeout?" in router.cli("exec", "r1", "--timout", "3", "show", status=2).stderr


def test_mistakes_are_named(workspace):
    workspace.write("empty", "")
    for words, message in {
        "rollback 3": "unknown command rollback (did you mean `task rollback`?)",
        "version": "did you mean --version?",
        "task list --jsno": "did you mean --json?",
        "--token=secret status": "unknown option --token (did you mean --token-file?)",
        "inventory import a.csv --check": "did you mean --dry-run?",
        "publish --version 3": "unknown option --version; see `interlock publish --help`",
        "task show abc": 'ID must be a whole number, not "abc"',
        "task show ''": 'ID must be a whole number, not ""',
        "run --lock-timeout 5m a.py b": '--lock-timeout must be a number of seconds, not "5m"',
        "config delete /a --lock-timeout -1": '--lock-timeout must be a number of seconds, not "-1"',
        "fabric route --rho nan": '--rho must be a number, not "nan"',
        "run --on-failure undo a.py": '--on-failure must be one of hold, rollback, not "undo"',
        "run a.py b --each": "--each needs a value",
        "task list --last 1 --last 2": "--last is given twice",
        "--token-file empty status": "empty holds no token",
        "serve --server https://example.com": "takes no --server",
        "fabric route -o none/routes.json": "cannot write none/routes.json: its folder does not exist",
    }.items():
        assert message in workspace.json(*shlex.split(words), status=2)["error"]["message"]


def test_no_option_hides_one_that_every_command_has():
    tree = command_tree()
    assert [(path, name) for path in tree for name in tree[path].options
            if path and name in tree[()].options] == []


def test_choices_take_any_case_and_a_dash_is_standard_output(router):
    assert router.cli("inventory", "export", "--format", "CSV", "-o", "-").stdout.split() == ["name", "r1"]
    assert len(router.json("fabric", "generate", "complete", "--routers", 3, "-o", "-")["links"]) == 3


def test_the_version_and_a_stopped_server_are_json_too(workspace):
    assert workspace.json("--version")["version"] in workspace.cli("--version").stdout
    server = workspace.start("--json", "serve")
    wait_until((workspace.path / ".interlock/server.sock").exists)
    workspace.cli("stop")
    assert json.loads(workspace.finish(server).stdout) == {"pid": server.pid}


def test_a_deployment_on_the_wrong_network_leaves_no_files(router):
    router.write("ring/links.csv", "a_end,a_port,z_end,z_port\na,e0,b,e0\n")
    router.write("ring/devices.csv", "name\na\nb\n")
    router.cli("fabric", "route", "ring", "--format", "csv", "--layers", 1, "-o", "routes.json")
    assert "no device named a" in router.cli("fabric", "deploy", "routes.json", status=2).stderr
    assert list(router.path.glob("functions/*.yaml")) == []


@pytest.mark.parametrize("folder, commands", [
    ("services", ["package load", "package list", "config merge", "config replace", "config set",
                  "config show", "config xpath", "config blame", "service list", "service plan",
                  "service why", "service get-modifications", "service check-sync", "service re-deploy",
                  "service reactive-re-deploy", "service force-back-track", "service un-deploy",
                  "service queue", "service retry", "config delete", "package unload"]),
    ("p4", ["p4 check", "p4 cost", "p4 diff", "p4 test"]),
])
def test_the_examples_in_the_help_run_on_the_example_files(workspace, folder, commands):
    shutil.copytree(EXAMPLES / folder, workspace.path, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns(".interlock", "interlock.yaml"))
    if folder == "services":
        for words in "inventory import inventory.csv", "package load packages", "config merge vpn.json":
            workspace.cli(*words.split())
    for command in commands:
        for example in command_tree()[tuple(command.split())].examples:
            done = workspace.cli(*shlex.split(example)[1:], status=None)
            assert done.returncode == 0 or "OVER BUDGET" in done.stdout, f"{example}: {done.stderr}"
