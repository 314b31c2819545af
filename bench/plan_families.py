"""Planning tasks of many kinds and any size, as SFp text.

Each function returns a task and the length of its best known plan, or None if it has no plan.
"""

import itertools
import random
from collections.abc import Callable, Iterable
from typing import TypeVar

Family = tuple[str, int | None]
Maker = TypeVar("Maker", bound=Callable[[int], Family])
FAMILIES: dict[str, tuple[Callable[[int], Family], int, int]] = {}


def family(small: int, large: int) -> Callable[[Maker], Maker]:
    """Lists a family, with a size for tests and one for benchmarks."""

    def register(make: Maker) -> Maker:
        FAMILIES[make.__name__.replace("_", " ")] = (make, small, large)
        return make

    return register


def action(head: str, precondition: str, postcondition: str) -> str:
    return f"action {head} {{ precondition {{ {precondition} }} postcondition {{ {postcondition} }} }}\n"


def kind(name: str, *members: str) -> str:
    return f"class {name} {{ {' '.join(members)} }}"


def task(declarations: Iterable[str], goal: Iterable[str], always: Iterable[str] = ()) -> str:
    return "\n".join(
        [*declarations, "constraint goal {", *goal, "}", "constraint global {", *always, "}", ""]
    )


def at_least(count: int, statements: Iterable[str]) -> str:
    return f"atleast {count} {{ {' '.join(statements)} }}"


def shuffled(items: Iterable[str]) -> list[str]:
    listed = list(items)
    random.Random(1).shuffle(listed)
    return listed


SWITCHED = action("start", "", "$this.running true") + action("stop", "", "$this.running false")
ROUTER = kind(
    "Router",
    "drained false upgraded false",
    action("drain", "$this.drained false", "$this.drained true"),
    action("upgrade", "$this.drained true", "$this.upgraded true"),
    action("undrain", "$this.drained true", "$this.drained false"),
)


def upgrade_all(size: int, always: Iterable[str], more: Iterable[str] = ()) -> str:
    return task(
        [ROUTER, *(f"r{i} as Router" for i in range(size)), *more],
        shuffled((f"$r{i}.upgraded true $r{i}.drained false" for i in range(size))),
        always,
    )


@family(small=7, large=1600)
def ring(size: int) -> Family:
    """No two neighbours are drained at once."""
    text = upgrade_all(
        size, (f"if $r{i}.drained true then $r{(i + 1) % size}.drained false" for i in range(size))
    )
    return text, 3 * size


@family(small=12, large=1600)
def quorums(size: int) -> Family:
    """Overlapping groups of five, of which three must serve."""
    rng = random.Random(2)
    text = upgrade_all(
        size, (at_least(3, (f"$r{i}.drained false" for i in rng.sample(range(size), 5))) for _ in range(size))
    )
    return text, 3 * size


@family(small=12, large=1600)
def pinned_quorums(size: int) -> Family:
    """As above, but one router's partner is out of service for good."""
    text = quorums(size)[0] + task(
        ["dead as Router { drained true " + action("undrain", "", "") + "}"],
        [],
        [f"if $dead.drained true then $r{size // 2}.drained false"],
    )
    return text, None


@family(small=9, large=1600)
def ordered_upgrade(size: int) -> Family:
    """One router at a time, and each only after the next."""
    text = upgrade_all(
        size,
        [
            at_least(size - 1, (f"$r{i}.drained false" for i in range(size))),
            *(f"if $r{i}.upgraded true then $r{i + 1}.upgraded true" for i in range(size - 1)),
        ],
    )
    return text, 3 * size


@family(small=3, large=20)
def torus(side: int) -> Family:
    """What is undrained stays connected."""
    links = [
        f"l{x}_{y}_{dx} as Link {{ a_end $r{x * side + y} "
        f"z_end $r{(x + dx) % side * side + (y + 1 - dx) % side} }}"
        for x in range(side)
        for y in range(side)
        for dx in (0, 1)
    ]
    always = ["connected (r in Router)", "count (r in Router where $r.drained false) >= 70%"]
    return upgrade_all(side * side, always, ["class Link", *links]), 3 * side * side


@family(small=9, large=1600)
def service_chain(size: int) -> Family:
    """Each service needs the one below it, and all must be patched while stopped."""
    service = kind(
        "Service",
        SWITCHED,
        "running true patched false",
        action("patch", "$this.running false", "$this.patched true"),
    )
    text = task(
        [service, *(f"s{i} as Service" for i in range(size))],
        shuffled((f"$s{i}.patched true $s{i}.running true" for i in range(size))),
        (f"if $s{i + 1}.running true then $s{i}.running true" for i in range(size - 1)),
    )
    return text, 3 * size


@family(small=6, large=1000)
def version_skew(size: int, versions: int = 6) -> Family:
    """Versions go up one by one, and neighbours differ by at most one."""
    steps = "".join(
        (action(f"to{v + 1}", f"$this.version {v}", f"$this.version {v + 1}") for v in range(1, versions))
    )
    text = task(
        [f"class Node {{ version 1 {steps} }}", *(f"n{i} as Node" for i in range(size))],
        (f"$n{i}.version {versions}" for i in range(size)),
        (
            f"if $n{a}.version {v} then $n{b}.version in ({v - 1}, {v}, {v + 1})"
            for i in range(size - 1)
            for a, b in ((i, i + 1), (i + 1, i))
            for v in range(1, versions + 1)
        ),
    )
    return text, size * (versions - 1)


@family(small=8, large=500)
def rotation(size: int, spare: int = 1) -> Family:
    """Each machine moves to the next one's host, and no host has two."""
    hosts = range(size + spare)
    text = task(
        [
            "class Host class Machine { host as *Host",
            action("move(to as *Host)", "", "$this.host $to"),
            "}",
            *(f"h{i} as Host" for i in hosts),
            *(f"m{i} as Machine {{ host $h{i} }}" for i in range(size)),
        ],
        (f"$m{i}.host $h{(i + 1) % size}" for i in range(size)),
        (at_least(size - 1, (f"$m{i}.host not $h{h}" for i in range(size))) for h in hosts),
    )
    return text, size + 1 if spare else None


@family(small=8, large=500)
def rotation_with_no_spare(size: int) -> Family:
    return rotation(size, spare=0)


@family(small=8, large=3000)
def shuffle(size: int) -> Family:
    """As above, with any host allowed, and with flags in place of the constraint."""
    move = action("move(to as *Host)", "$to.free true", "$this.host $to $to.free false $this.host.free true")
    machine = kind("Machine", "host as *Host", move)
    text = task(
        [
            "class Host { free false }",
            machine,
            *(f"h{i} as Host" for i in range(size)),
            "spare as Host { free true }",
            *(f"m{i} as Machine {{ host $h{i} }}" for i in range(size)),
        ],
        (f"$m{i}.host $h{i ^ 1}" for i in range(size)),
    )
    return text, 3 * size // 2


@family(small=8, large=2400)
def replacement(size: int) -> Family:
    """As many old servers as clients are stopped, and a client may use any server."""
    server = kind("Server", SWITCHED, "running false")
    text = task(
        [
            server,
            "class Client { server as *Server",
            action("use(s as *Server)", "", "$this.server $s"),
            "}",
            *(
                f"old{i} as Server {{ running true }} new{i} as Server c{i} as Client {{ server $old{i} }}"
                for i in range(size)
            ),
        ],
        (f"$old{i}.running false" for i in range(size)),
        (f"$c{i}.server.running true" for i in range(size)),
    )
    return text, 2 * size + 1


@family(small=5, large=150)
def evacuation(hosts: int, each: int = 6) -> Family:
    """Hosts are patched while down, which takes moving their machines to others that have room."""
    machines = range(hosts * each)
    text = task(
        [
            "class Host { up true patched false",
            action("halt", "", "$this.up false"),
            action("boot", "", "$this.up true"),
            action("patch", "$this.up false", "$this.patched true"),
            "}",
            "class Machine { host as *Host",
            action("move(to as *Host)", "", "$this.host $to"),
            "}",
            *(f"h{i} as Host" for i in range(hosts)),
            *(f"m{i} as Machine {{ host $h{i // each} }}" for i in machines),
        ],
        (f"$h{i}.patched true $h{i}.up true" for i in range(hosts)),
        [
            *(f"$m{i}.host.up true" for i in machines),
            *(
                at_least(len(machines) - each - 2, (f"$m{i}.host not $h{h}" for i in machines))
                for h in range(hosts)
            ),
        ],
    )
    return text, hosts * (3 + each) + each


@family(small=12, large=1600)
def key_rollover(size: int) -> Family:
    """Each peer must trust the key that its neighbours sign with."""
    rng = random.Random(3)
    trusting = action("trust", "", "$this.new true") + action("forget", "", "$this.old false")
    roll = action("roll", "$this.new true", "$this.signs 2")
    peer = kind("Peer", "old true new false signs 1", trusting, roll)
    pairs = [(i, rng.randrange(size)) for i in range(size) for _ in range(3)]
    text = task(
        [peer, *(f"p{i} as Peer" for i in range(size))],
        (f"$p{i}.old false $p{i}.signs 2" for i in range(size)),
        (
            f"if $p{a}.signs 1 then $p{b}.old true if $p{a}.signs 2 then $p{b}.new true"
            for pair in pairs
            for a, b in (pair, pair[::-1])
        ),
    )
    return text, 3 * size


@family(small=30, large=5000)
def retirement(size: int) -> Family:
    """Nothing can be undone, and each box is needed to retire the one before it."""
    box = kind("Box", "alive true via as *Box", action("retire", "$this.via.alive true", "$this.alive false"))
    text = task(
        [box, *(f"b{i} as Box {{ via $b{i + 1} }}" for i in range(size)), f"b{size} as Box"],
        shuffled((f"$b{i}.alive false" for i in range(size))),
    )
    return text, size


@family(small=40, large=5000)
def ports(size: int, short: int = 0) -> Family:
    """Each circuit takes one of three ports for good."""
    rng = random.Random(4)
    count = size - short
    circuit = kind(
        "Circuit",
        "live false a as *Port b as *Port c as *Port",
        action(
            "patch(p as *Port)",
            "$this.live false $p.free true $p in ($this.a, $this.b, $this.c)",
            "$this.live true $p.free false",
        ),
    )
    choices = [sorted([i % count, rng.randrange(count), rng.randrange(count)]) for i in range(size)]
    text = task(
        [
            "class Port { free true }",
            circuit,
            *(f"p{i} as Port" for i in range(count)),
            *(f"c{i} as Circuit {{ a $p{a} b $p{b} c $p{c} }}" for i, (a, b, c) in enumerate(choices)),
        ],
        shuffled((f"$c{i}.live true" for i in range(size))),
    )
    return text, None if short else size


@family(small=40, large=5000)
def ports_one_short(size: int) -> Family:
    return ports(size, short=1)


@family(small=40, large=5000)
def channels(size: int) -> Family:
    """Each radio is set once to one of three channels, which its neighbours must not share."""
    rng = random.Random(5)
    planted = [rng.randrange(3) for _ in range(size)]
    pairs = [
        (a, b)
        for a, b in ((rng.randrange(size), rng.randrange(size)) for _ in range(5 * size // 2))
        if planted[a] != planted[b]
    ]
    text = task(
        [
            "class Channel class Radio { channel as *Channel",
            action("tune(c as *Channel)", "$this.channel null", "$this.channel $c"),
            "}",
            *(f"c{i} as Channel" for i in range(3)),
            *(f"r{i} as Radio" for i in range(size)),
        ],
        (f"$r{i}.channel not null" for i in range(size)),
        (f"if $r{a}.channel not null then $r{a}.channel not $r{b}.channel" for a, b in pairs),
    )
    return text, size


@family(small=5, large=500)
def failover(clusters: int) -> Family:
    """Each cluster's leader serves, while all members are upgraded and at most ten are drained in all."""
    elect = action("elect(m as *Member)", "$m.cluster $this $m.drained false", "$this.leader $m")
    cluster = kind("Cluster", "leader as *Member", elect)
    members = range(3 * clusters)
    text = task(
        [
            ROUTER,
            "class Member extends Router { cluster as *Cluster }",
            cluster,
            *(f"c{i} as Cluster {{ leader $m{3 * i} }}" for i in range(clusters)),
            *(f"m{i} as Member {{ cluster $c{i // 3} }}" for i in members),
        ],
        (f"$m{i}.upgraded true $m{i}.drained false" for i in members),
        [
            at_least(len(members) - 10, (f"$m{i}.drained false" for i in members)),
            *(
                f"$c{i}.leader.drained false "
                + at_least(2, (f"$m{3 * i + k}.drained false" for k in range(3)))
                for i in range(clusters)
            ),
        ],
    )
    return text, 10 * clusters


@family(small=12, large=5000)
def reversal(size: int) -> Family:
    """A path of next hops is turned round, with no two routers pointing at each other."""
    point = action("point(to as *Router)", "$to in ($this.left, $this.right)", "$this.next $to")
    router = kind("Router", "next as *Router left as *Router right as *Router", point)
    inner = range(1, size + 1)
    text = task(
        [
            router,
            "r0 as Router",
            f"r{size + 1} as Router",
            *(f"r{i} as Router {{ next $r{i - 1} left $r{i - 1} right $r{i + 1} }}" for i in inner),
        ],
        (f"$r{i}.next $r{i + 1}" for i in inner),
        (f"$r{i}.next.next not $r{i}" for i in inner),
    )
    return text, size


@family(small=8, large=100)
def tower(size: int) -> Family:
    """A stack of blocks is built again in another order."""
    order = shuffled((f"b{i}" for i in range(size)))
    text = task(
        [
            "class Block { top as *Block bottom as *Block }",
            action(
                "unstack(x as *Block)", "$x.top null $x.bottom not null", "$x.bottom null $x.bottom.top null"
            ),
            action(
                "stack(x as *Block, y as *Block)",
                "$x not $y $x.top null $x.bottom null $y.top null",
                "$x.bottom $y $y.top $x",
            ),
            *(
                f"b{i} as Block {{ top {(f'$b{i + 1}' if i + 1 < size else 'null')} "
                f"bottom {(f'$b{i - 1}' if i else 'null')} }}"
                for i in range(size)
            ),
        ],
        (f"${a}.bottom ${b}" for a, b in itertools.pairwise(order)),
    )
    return text, 2 * size - 2


@family(small=4, large=12)
def hanoi(discs: int) -> Family:
    def clear(disc: int) -> str:
        return " ".join((f"$d{k}.peg not $this.peg $d{k}.peg not $to" for k in range(disc)))

    text = task(
        [
            "class Peg class Disc { peg $a } a as Peg b as Peg c as Peg",
            *(
                f"d{i} as Disc {{ {action('move(to as *Peg)', clear(i), '$this.peg $to')} }}"
                for i in range(discs)
            ),
        ],
        (f"$d{i}.peg $c" for i in range(discs)),
    )
    return text, 2**discs - 1


@family(small=4, large=40)
def site_visits(side: int) -> Family:
    """An engineer walks a grid of sites, and swaps a part at each."""

    def around(x: int, y: int) -> str:
        return " ".join(
            (
                f"{name} $s{min(max(x + dx, 0), side - 1)}_{min(max(y + dy, 0), side - 1)}"
                for name, dx, dy in (("n", 0, 1), ("s", 0, -1), ("e", 1, 0), ("w", -1, 0))
            )
        )

    sites = list(itertools.product(range(side), repeat=2))
    text = task(
        [
            "class Site { done false n as *Site s as *Site e as *Site w as *Site",
            action("swap", "$at $this", "$this.done true"),
            action("leave(to as *Site)", "$at $this $to in ($this.n, $this.s, $this.e, $this.w)", "$at $to"),
            "} at $s0_0",
            *(f"s{x}_{y} as Site {{ {around(x, y)} }}" for x, y in sites),
        ],
        (f"$s{x}_{y}.done true" for x, y in sites),
    )
    return text, 2 * side * side - 1
