"""The program's commands, as its help gives them."""

import functools
import os
import re
import subprocess
from typing import NamedTuple


class Command(NamedTuple):
    commands: list
    options: list
    examples: list


def interlock(*words):
    return subprocess.check_output([os.environ["INTERLOCK"], *words], text=True)


@functools.cache
def command_tree(path=()):
    """A command and all below it, by their words."""
    sections = dict(re.findall(r"^(\w+):\n((?:  .*\n)*)", interlock(*path, "--help"), re.MULTILINE))
    own = Command(re.findall(r"^  (\S+)", sections.get("Commands", ""), re.MULTILINE),
                  [name for names in re.findall(r"^  (-\S+)", sections.get("Options", ""), re.MULTILINE)
                   for name in names.split(",")],
                  re.findall(r"^  (.*)", sections.get("Examples", ""), re.MULTILINE))
    tree = {path: own}
    for name in own.commands:
        tree.update(command_tree((*path, name)))
    return tree


def unknown_words(script):
    """The commands and options that a script gives to `interlock`, and that it does not have."""
    tree = command_tree()
    script = re.sub(r"'[^'\n]*'|\"[^\"\n]*\"", "TEXT", script.replace("\\\n", " "))
    for line in re.findall(r"(?:^|\$ |\$\(|<\(|&& |; |\| )interlock( [^\n#|&;<>)]*)", script, re.MULTILINE):
        path, previous, arguments = (), "", 0
        for word in line.split():
            if word == "--" or (arguments and path == ("lab", "exec")):
                break
            if word.startswith("-") and word != "-":
                if word.split("=")[0] not in tree[path].options + tree[()].options:
                    yield f"{word} in: interlock{line}"
            elif word in tree[path].commands:
                path += (word,)
            elif tree[path].commands and not previous.startswith("-"):
                yield f"{word} in: interlock{line}"
            else:
                arguments += bool(path)
            previous = word
