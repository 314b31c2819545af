"""What a template sees of the store."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

# Stands for a line break within a value. It is white space to trim() and split(), but ends no line, so the
# only line breaks in a rendered text are the template's own.
BREAK = "\x1f"
_BREAKS = dict.fromkeys(map(ord, "\n\r\t\v\f\x1c\x1d\x1e\x85\u2028\u2029"), BREAK)


class RenderError(Exception):
    """A fault whose message is fit to show as it is."""


class Unusable:
    """A value that could not be had. Any use of it fails with the reason, even behind `default`."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _fail(self, *_: object) -> NoReturn:
        raise RenderError(self._reason)

    __str__ = __repr__ = __bool__ = __len__ = __iter__ = __getitem__ = __getattr__ = __contains__ = _fail
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __int__ = __float__ = _fail
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = __floordiv__ = _fail


AskSecret = Callable[[str], "str | Unusable"]


class Scope:
    """Turns stored values into a template's, for one rendering."""

    def __init__(self, ask_secret: AskSecret, keep_breaks: bool) -> None:
        self._ask_secret = ask_secret
        self._keep_breaks = keep_breaks
        self.peers_read: set[str] = set()
        self.broken: set[str] = set()  # The attributes that were read and hold a line break.

    def convert(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            text = self._ask_secret(value) if value.startswith("secret:") else value
            return self.text(name, text) if isinstance(text, str) else text
        if isinstance(value, list):
            return [self.convert(name, item) for item in value]
        if isinstance(value, dict):
            if "$unresolved" in value:
                return Unusable(f"{name} was not resolved by the import: {value['$unresolved']}")
            keys = [self.convert(name, key) for key in value]
            unusable = [key for key in keys if isinstance(key, Unusable)]
            return unusable[0] if unusable else dict(zip(keys, self.convert(name, list(value.values()))))
        return value

    def text(self, name: str, text: str) -> str:
        if self._keep_breaks or text.isprintable():
            return text
        self.broken.add(name)
        return text.translate(_BREAKS)

    def link(self, link: dict[str, Any]) -> "View":
        peer = link["peer"]
        ends = {key: self.text(key, peer[key]) for key in ("name", "port")}
        far = View(self, peer["attributes"], ends, peer["name"])
        return View(self, link["attributes"], {"port": self.text("port", link["port"]), "peer": far})


class View(Mapping[str, Any]):
    """The attributes of a device or link, converted as they are read, under some fixed names.

    Each is an item of the view, and of its item `attributes`, where no fixed name hides it.
    """

    def __init__(self, scope: Scope, stored: dict[str, Any], fixed: dict[str, Any] | None,
                 peer: str = "") -> None:
        self._scope = scope
        self._stored = stored
        self._peer = peer
        self._known = {} if fixed is None else {**fixed, "attributes": View(scope, stored, None, peer)}

    def _read(self) -> dict[str, Any]:
        if self._peer:
            self._scope.peers_read.add(self._peer)
        return self._stored

    def __getitem__(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = self._scope.convert(name, self._read()[name])
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return (self._scope.text(name, name) for name in self._read())

    def __len__(self) -> int:
        return len(self._read())

    def __bool__(self) -> bool:
        return bool(self._known) or len(self) > 0
