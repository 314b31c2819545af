"""Writes a fuzzer's first inputs, from the examples and the tests: seed.py NAME FOLDER."""

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path


def files(pattern: str) -> list[str]:
    return [path.read_text() for path in sorted(Path().glob(pattern))]


def literals(pattern: str) -> list[str]:
    """The strings in C++ or Python files, roughly."""
    string = re.compile(r'R"\((.*?)\)"|"""(.*?)"""|"((?:[^"\\\n]|\\.)+)"', re.DOTALL)
    return ["".join(found).replace("\\\\", "\\") for text in files(pattern) for found in string.findall(text)]


def programs() -> list[str]:
    cpp = ["cpp", "-P", "-w", "-undef", "-nostdinc", "-x", "assembler-with-cpp", "-Ishare/p4/include"]
    return [subprocess.run([*cpp, path], capture_output=True, text=True).stdout
            for path in Path("examples").rglob("*.p4")]


def templates() -> list[str]:
    parts = [text for text in literals("tests/service/test_*.py") if "<" in text]
    return files("examples/**/templates/*.xml") + [f"<config-template>{x}</config-template>" for x in parts]


SEEDS: dict[str, Callable[[], list[str]]] = {
    "framing": lambda: ["<hello/>]]>]]><ok/>]]>]]>", "\n#4\n<rpc\n#2\n/>\n##\n\r\n#5\n<ok/>\n##\n"],
    "http": lambda: ["~GET /a?b HTTP/1.1\r\nHost: a\r\nOrigin: b\r\n\r\nHEAD / HTTP/1.0\r\n\r\n",
                     "\tPOST / HTTP/1.1\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n{}",
                     "~PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a=b\r\n{}\r\n0\r\nA: b\r\n\r\n"],
    "p4": programs,
    "pattern": lambda: literals("tests/region/*_test.cpp"),
    "sfp": lambda: files("examples/**/*.sfp") + [f"class S {{ up true n 1 }} s as S {text}" for text in
                                                 literals("tests/sfp/*.cpp") + literals("tests/rules/*.cpp")],
    "template": templates,
    "xpath": lambda: literals("tests/tree/xpath_test.cpp"),
}

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[sys.argv[1]]()):
        (folder / f"seed-{number}").write_text(seed)
