"""Runs an operator's script for `interlock run`, and tells the server why if it fails."""

from __future__ import annotations

import gc
import os
import sys
from types import CodeType, ModuleType

import interlock

from .errors import BadInput, InterlockError
from .network import Arguments
from .task import joined_session


def _compile(path: str) -> CodeType:
    with open(path, "rb") as file:
        source = file.read()
    try:
        code: CodeType = compile(source, path, "exec", dont_inherit=True)
        return code
    except SyntaxError as error:
        line = (error.text or "").rstrip()
        caret = f"\n  {line}\n  {' ' * ((error.offset or 1) - 1)}^" if line else ""
        raise BadInput(f"{path}:{error.lineno}: {type(error).__name__}: {error.msg}{caret}") from None
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None


def _code_within(code: CodeType) -> list[CodeType]:
    parts = (part for part in code.co_consts if isinstance(part, CodeType))
    return [code, *(inner for part in parts for inner in _code_within(part))]


def _own_functions(code: CodeType) -> set[str]:
    """The f_ names that a script uses and does not define, other than the built-in ones."""
    parts = _code_within(code)
    names = {name for part in parts for name in part.co_names if name.startswith("f_")}
    names -= set(interlock.__all__)
    if not names:
        return names
    from dis import get_instructions  # Few scripts need it, and it is slow to import.

    uses = {(step.opname, step.argval) for part in parts for step in get_instructions(part) if step.argrepr}
    return {name for name in names if {("LOAD_NAME", name), ("LOAD_GLOBAL", name)} & uses
            and not {("STORE_NAME", name), ("STORE_GLOBAL", name)} & uses}


def _run(path: str, arguments: list[str]) -> None:
    code = _compile(path)
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = path
    if path.endswith(".occam"):
        names = [*interlock.__all__, *_own_functions(code)]
        vars(script).update({name: getattr(interlock, name) for name in names}, args=Arguments(arguments))
    sys.argv = [path, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    try:
        exec(code, vars(script))
    except SystemExit as stop:
        if stop.code not in (0, None):
            how = " with status" if isinstance(stop.code, int) else ":"
            raise InterlockError(f"{path} exited{how} {stop.code}") from None


def _place(error: BaseException, path: str) -> str:
    """The last line of the script that the error passed through."""
    place, trace = "", error.__traceback__
    while trace is not None:
        if trace.tb_frame.f_code.co_filename == path:
            place = f"{path}:{trace.tb_lineno}: "
        trace = trace.tb_next
    return place


def _print_traceback(error: BaseException, path: str) -> None:
    trace = error.__traceback__
    while trace is not None and trace.tb_frame.f_code.co_filename != path:
        trace = trace.tb_next
    sys.excepthook(type(error), error.with_traceback(trace), trace)


def main() -> None:
    gc.freeze()  # Spares Python's exit a search of all the imported modules for garbage.
    path, *arguments = sys.argv[1:]
    try:
        _run(path, arguments)
    except KeyboardInterrupt:
        sys.exit(130)  # `interlock run` has had the same signal.
    except Exception as error:
        if not isinstance(error, InterlockError):
            _print_traceback(error, path)
        try:
            if session := joined_session():
                session.abort(error, _place(error, path))
        except InterlockError as lost:
            print(f"{path}: {lost}", file=sys.stderr)
        sys.exit(1)
