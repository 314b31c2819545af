"""Keeps the values in a shell script from being read as shell."""

import re
import shlex

from .values import RenderError

_SLOT = re.compile(r"\0(\d+)\0")
_TOKEN = re.compile(r"""\0\d+\0|\\[^\0]|\$\(\(?|<<-?[ \t]*(\\|['"]|)(\w+)\1?|(?<![^\s;])#|.""", re.DOTALL)


def slot(index: int) -> str:
    """What a template prints in place of its index-th value."""
    return f"\0{index}\0"


def assemble(script: str, values: list[str]) -> str:
    """Fills the slots of `script`.

    Each value is assigned to a variable at the top and only expanded below. A shell does not parse what it
    expands, so a quoting that is misjudged here can garble a value but never run it.
    """
    if any("\0" in value for value in values):
        raise RenderError("a value holds a NUL byte, which cannot be passed to a shell")
    names = {value: f"_{number}" for number, value in enumerate(dict.fromkeys(values), 1)}
    assignments = "".join(f"{name}={shlex.quote(value)}\n" for value, name in names.items())
    return assignments + _Scanner([names[value] for value in values], values).fill(script)


class _Scanner:
    """Follows the quoting of a script far enough to choose how a variable is written."""

    def __init__(self, names: list[str], values: list[str]) -> None:
        self._names = names
        self._values = values
        self._open: list[str] = []  # The quotes, brackets and comment that the scanner is within.
        self._documents: list[tuple[str, bool]] = []  # Here-documents to come: their end, and if quoted.

    def fill(self, script: str) -> str:
        filled = []
        in_document = False
        for line in script.splitlines(keepends=True):
            if not in_document:
                filled.append(_TOKEN.sub(self._token, line))
            elif line.strip() == self._documents[0][0]:
                filled.append(line)
                self._documents.pop(0)
            elif self._documents[0][1] and _SLOT.search(line):
                raise RenderError("a value cannot be used in a here-document whose delimiter is quoted")
            else:
                filled.append(_SLOT.sub(lambda found: f"${{{self._names[int(found[1])]}}}", line))
            in_document = bool(self._documents)
        return "".join(filled)

    def _token(self, found: re.Match[str]) -> str:
        token = found[0]
        within = self._open[-1] if self._open else ""
        if token.startswith("\0"):
            return self._variable(int(token.strip("\0")), within)
        if token == {"'": "'", '"': '"', "#": "\n", "$(": ")", "(": ")", "$((": ")"}.get(within):
            self._open.pop()
        elif within == "'" and token == "\\'":
            self._open.pop()
        elif within in ("'", "#"):
            pass
        elif token == "$((":
            self._open += [token, token]
        elif token == "$(" or (within != '"' and token in ("'", '"', "(", "#")):
            self._open.append(token)
        elif found[2] and within != '"' and "$((" not in self._open:
            self._documents.append((found[2], bool(found[1])))
        return token

    def _variable(self, index: int, within: str) -> str:
        variable = f"${{{self._names[index]}}}"
        if "$((" in self._open:  # Some shells do run what arithmetic expands to.
            if not re.fullmatch(r"-?[0-9]+", self._values[index]):
                raise RenderError("a value used in shell arithmetic must be an integer")
            return variable
        return {"'": f"'\"{variable}\"'", '"': variable}.get(within, f'"{variable}"')
