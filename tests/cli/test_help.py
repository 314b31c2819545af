"""What is generated from the tree of commands: help, completion and the man page."""

import os
import pty
import select
import subprocess
from pathlib import Path

import pytest
from commands import command_tree, interlock, unknown_words


@pytest.fixture(autouse=True)
def on_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(Path(os.environ["INTERLOCK"]).parent), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "upgrade.py").touch()


def test_every_command_has_an_example_of_itself():
    leaves = {path: command for path, command in command_tree().items() if not command.commands}
    assert len(leaves) > 70
    assert [path for path, command in leaves.items()
            if not any(" ".join(path) in example for example in command.examples)] == []
    assert [word for command in leaves.values() for word in unknown_words("\n".join(command.examples))] == []


def test_the_man_page_has_every_command_option_and_example():
    shown = subprocess.run(["man", "--warnings", "-l", "-"], input=interlock("manual"), text=True, check=True,
                           capture_output=True, env={**os.environ, "MANWIDTH": "300", "LC_ALL": "C.UTF-8"})
    assert shown.stderr == ""
    for path, command in command_tree().items():
        for text in " ".join(["interlock", *path]), *command.options, *command.examples:
            assert text in shown.stdout


CASES = [("ta", "task"), ("-C task task ro", "rollback"), ("run --on-failure r", "rollback"),
         ("fabric deploy x --dry", "--dry-run"), ("locks --js", "--json"), ("completion z", "zsh"),
         ("run upg", "upgrade.py")]


@pytest.mark.parametrize("shell, setup", [
    (["bash", "--norc"], "source <(interlock completion bash)"),
    (["zsh", "-f"], "autoload compinit; compinit -Du; source <(interlock completion zsh)"),
    (["zsh", "-f"], "interlock completion zsh > _interlock; fpath+=$PWD; autoload compinit; compinit -Du")])
def test_tab_completes_at_a_prompt(shell, setup, tmp_path):
    terminal, inner = pty.openpty()
    child = subprocess.Popen(shell, stdin=inner, stdout=inner, stderr=inner, start_new_session=True)
    # Ctrl-A goes to the start of the line, which then only echoes the completed command.
    typed = "".join(f"interlock {words}\t >> lines\x01echo \n" for words, _ in CASES)
    pending = [f"bindkey -e; {setup}; echo RE''ADY\n", typed + "exit\n"]
    seen = b"READY"
    try:
        for _ in range(6000):
            if pending and b"READY" in seen:
                os.write(terminal, pending.pop(0).encode())
                seen = b""
            if select.select([terminal], [], [], 0.01)[0]:
                seen += os.read(terminal, 4096)
            if child.poll() is not None:
                break
    finally:
        child.kill()
        os.close(terminal)
        os.close(inner)
    assert [line.split()[-1] for line in (tmp_path / "lines").open()] == [word for _, word in CASES]


def test_fish_completes():
    script = "interlock completion fish | source; for line in $argv; complete -C \"interlock $line\"; end"
    offered = subprocess.run(["fish", "--no-config", "-c", script, "--", *(words for words, _ in CASES)],
                             text=True, check=True, capture_output=True).stdout
    assert [line.split("\t")[0] for line in offered.splitlines()] == [word for _, word in CASES]
