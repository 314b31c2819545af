"""Runs clang-tidy on the C++ files under the given folders, and remembers which inputs passed.

The sources of a folder are checked as one translation unit, because nearly all of clang-tidy's time goes
into the library headers that they share. File-local names must therefore be distinct within a folder.
"""

import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-I.", "-Isrc", "-Iinclude",
         "-isystem/usr/include/libxml2", '-DINTERLOCK_VERSION=""']
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "interlock" / "tidy"


def fingerprint(unit: Path) -> str:
    """Hashes all that decides the result: the tool, its settings and each project file that is read."""
    rule = subprocess.run(["g++", "-MM", *FLAGS, unit], stdout=subprocess.PIPE, text=True, check=True).stdout
    digest = hashlib.sha256(subprocess.check_output([TIDY, "--version"]))
    for name in [".clang-tidy", __file__, *rule.replace("\\\n", " ").split()[1:]]:
        digest.update(Path(name).read_bytes())
    return digest.hexdigest()


def check(folder: Path) -> bool:
    unit = Path("build/tidy") / ("-".join(folder.parts) + ".cpp")
    unit.parent.mkdir(parents=True, exist_ok=True)
    unit.write_text("".join(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n'
                            for source in sorted(folder.glob("*.cpp"))))
    passed = CACHE / fingerprint(unit)
    if passed.exists():
        return True
    result = subprocess.run([TIDY, "--quiet", "--config-file=.clang-tidy", "--header-filter=.*", unit, "--",
                             *FLAGS], capture_output=True, text=True)
    print(f"clang-tidy {folder}: {'failed' if result.returncode else 'ok'}\n{result.stdout}", end="",
          flush=True)
    if result.returncode == 0:
        CACHE.mkdir(parents=True, exist_ok=True)
        passed.touch()
    return result.returncode == 0


def main(roots: list[str]) -> int:
    folders = sorted({source.parent for root in roots for source in Path(root).rglob("*.cpp")})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, folders))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
