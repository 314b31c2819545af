"""Planning tasks of many kinds and any size, as SFp text.

Each function returns a task and the length of its best known plan, or None if it has no plan.
"""

import itertools
import random
from collections.abc import Callable, Iterable

Family = tuple[str, int | None]


def action(head: str, precondition: str, postcondition: str) -> str:
    return f"action {head} {{ precondition {{ {precondition} }} postcondition {{ {postcondition} }} }}\n"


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


ROUTER = (
    "class Router { drained false upgraded false\n"
    + action("drain", "$this.drained false", "$this.drained true")
    + action("upgrade", "$this.drained true", "$this.upgraded true")
    + action("undrain", "$this.drained true", "$this.drained false")
    + "}"
)


def upgrade_all(size: int, always: Iterable[str], more: Iterable[str] = ()) -> str:
    return task(
        [ROUTER, *(f"r{i} as Router" for i in range(size)), *more],
        shuffled(f"$r{i}.upgraded true $r{i}.drained false" for i in range(size)),
        always,
    )


def ring(size: int) -> Family:
    """No two neighbours are drained at once."""
    return (
        upgrade_all(
            size, (f"if $r{i}.drained true then $r{(i + 1) % size}.drained false" for i in range(size))
        ),
        3 * size,
    )


def quorums(size: int) -> Family:
    """Overlapping groups of five, of which three must serve."""
    rng = random.Random(2)
    return (
        upgrade_all(
            size,
            (at_least(3, (f"$r{i}.drained false" for i in rng.sample(range(size), 5))) for _ in range(size)),
        ),
        3 * size,
    )


def pinned_quorums(size: int) -> Family:
    """As above, but one router's partner is out of service for good."""
    return (
        quorums(size)[0]
        + task(
            ["dead as Router { drained true " + action("undrain", "", "") + "}"],
            [],
            [f"if $dead.drained true then $r{size // 2}.drained false"],
        ),
        None,
    )


def ordered_upgrade(size: int) -> Family:
    """One router at a time, and each only after the next."""
    return (
        upgrade_all(
            size,
            [
                at_least(size - 1, (f"$r{i}.drained false" for i in range(size))),
                *(f"if $r{i}.upgraded true then $r{i + 1}.upgraded true" for i in range(size - 1)),
            ],
        ),
        3 * size,
    )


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


def service_chain(size: int) -> Family:
    """Each service needs the one below it, and all must be patched while stopped."""
    service = (
        "class Service { running true patched false\n"
        + action("start", "", "$this.running true")
        + action("stop", "", "$this.running false")
        + action("patch", "$this.running false", "$this.patched true")
        + "}"
    )
    return (
        task(
            [service, *(f"s{i} as Service" for i in range(size))],
            shuffled(f"$s{i}.patched true $s{i}.running true" for i in range(size)),
            (f"if $s{i + 1}.running true then $s{i}.running true" for i in range(size - 1)),
        ),
        3 * size,
    )


def version_skew(size: int, versions: int = 6) -> Family:
    """Versions go up one by one, and neighbours differ by at most one."""
    steps = "".join(
        action(f"to{v + 1}", f"$this.version {v}", f"$this.version {v + 1}") for v in range(1, versions)
    )
    return task(
        [f"class Node {{ version 1 {steps} }}", *(f"n{i} as Node" for i in range(size))],
        (f"$n{i}.version {versions}" for i in range(size)),
        (
            f"if $n{a}.version {v} then $n{b}.version in ({v - 1}, {v}, {v + 1})"
            for i in range(size - 1)
            for a, b in ((i, i + 1), (i + 1, i))
            for v in range(1, versions + 1)
        ),
    ), size * (versions - 1)


def rotation(size: int, spare: int = 1) -> Family:
    """Each machine moves to the next one's host, and no host has two."""
    hosts = range(size + spare)
    return (
        task(
            [
                "class Host class Machine { host as *Host",
                action("move(to as *Host)", "", "$this.host $to"),
                "}",
                *(f"h{i} as Host" for i in hosts),
                *(f"m{i} as Machine {{ host $h{i} }}" for i in range(size)),
            ],
            (f"$m{i}.host $h{(i + 1) % size}" for i in range(size)),
            (at_least(size - 1, (f"$m{i}.host not $h{h}" for i in range(size))) for h in hosts),
        ),
        size + 1 if spare else None,
    )


def shuffle(size: int) -> Family:
    """As above, with any host allowed, and with flags in place of the constraint."""
    machine = (
        "class Machine { host as *Host\n"
        + action("move(to as *Host)", "$to.free true", "$this.host $to $to.free false $this.host.free true")
        + "}"
    )
    return (
        task(
            [
                "class Host { free false }",
                machine,
                *(f"h{i} as Host" for i in range(size)),
                "spare as Host { free true }",
                *(f"m{i} as Machine {{ host $h{i} }}" for i in range(size)),
            ],
            (f"$m{i}.host $h{i ^ 1}" for i in range(size)),
        ),
        3 * size // 2,
    )


def replacement(size: int) -> Family:
    """As many old servers as clients are stopped, and a client may use any server."""
    server = (
        "class Server { running false\n"
        + action("start", "", "$this.running true")
        + action("stop", "", "$this.running false")
        + "}"
    )
    return (
        task(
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
        ),
        2 * size + 1,
    )


def evacuation(hosts: int, each: int = 6) -> Family:
    """Hosts are patched while down, which takes moving their machines to others that have room."""
    machines = range(hosts * each)
    return (
        task(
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
        ),
        hosts * (3 + each) + each,
    )


def key_rollover(size: int) -> Family:
    """Each peer must trust the key that its neighbours sign with."""
    rng = random.Random(3)
    peer = (
        "class Peer { old true new false signs 1\n"
        + action("trust", "", "$this.new true")
        + action("forget", "", "$this.old false")
        + action("roll", "$this.new true", "$this.signs 2")
        + "}"
    )
    pairs = [(i, rng.randrange(size)) for i in range(size) for _ in range(3)]
    return (
        task(
            [peer, *(f"p{i} as Peer" for i in range(size))],
            (f"$p{i}.old false $p{i}.signs 2" for i in range(size)),
            (
                f"if $p{a}.signs 1 then $p{b}.old true if $p{a}.signs 2 then $p{b}.new true"
                for pair in pairs
                for a, b in (pair, pair[::-1])
            ),
        ),
        3 * size,
    )


def retirement(size: int) -> Family:
    """Nothing can be undone, and each box is needed to retire the one before it."""
    box = (
        "class Box { alive true via as *Box\n"
        + action("retire", "$this.via.alive true", "$this.alive false")
        + "}"
    )
    return (
        task(
            [box, *(f"b{i} as Box {{ via $b{i + 1} }}" for i in range(size)), f"b{size} as Box"],
            shuffled(f"$b{i}.alive false" for i in range(size)),
        ),
        size,
    )


def ports(size: int, short: int = 0) -> Family:
    """Each circuit takes one of three ports for good."""
    rng = random.Random(4)
    count = size - short
    circuit = (
        "class Circuit { live false a as *Port b as *Port c as *Port\n"
        + action(
            "patch(p as *Port)",
            "$this.live false $p.free true $p in ($this.a, $this.b, $this.c)",
            "$this.live true $p.free false",
        )
        + "}"
    )
    choices = [sorted([i % count, rng.randrange(count), rng.randrange(count)]) for i in range(size)]
    return (
        task(
            [
                "class Port { free true }",
                circuit,
                *(f"p{i} as Port" for i in range(count)),
                *(f"c{i} as Circuit {{ a $p{a} b $p{b} c $p{c} }}" for i, (a, b, c) in enumerate(choices)),
            ],
            shuffled(f"$c{i}.live true" for i in range(size)),
        ),
        None if short else size,
    )


def channels(size: int) -> Family:
    """Each radio is set once to one of three channels, which its neighbours must not share."""
    rng = random.Random(5)
    planted = [rng.randrange(3) for _ in range(size)]
    pairs = [
        (a, b)
        for a, b in ((rng.randrange(size), rng.randrange(size)) for _ in range(5 * size // 2))
        if planted[a] != planted[b]
    ]
    return (
        task(
            [
                "class Channel class Radio { channel as *Channel",
                action("tune(c as *Channel)", "$this.channel null", "$this.channel $c"),
                "}",
                *(f"c{i} as Channel" for i in range(3)),
                *(f"r{i} as Radio" for i in range(size)),
            ],
            (f"$r{i}.channel not null" for i in range(size)),
            (f"if $r{a}.channel not null then $r{a}.channel not $r{b}.channel" for a, b in pairs),
        ),
        size,
    )


def failover(clusters: int) -> Family:
    """Each cluster's leader serves, while all members are upgraded and at most ten are drained in all."""
    cluster = (
        "class Cluster { leader as *Member\n"
        + action("elect(m as *Member)", "$m.cluster $this $m.drained false", "$this.leader $m")
        + "}"
    )
    members = range(3 * clusters)
    return (
        task(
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
        ),
        10 * clusters,
    )


def reversal(size: int) -> Family:
    """A path of next hops is turned round, with no two routers pointing at each other."""
    router = (
        "class Router { next as *Router left as *Router right as *Router\n"
        + action("point(to as *Router)", "$to in ($this.left, $this.right)", "$this.next $to")
        + "}"
    )
    inner = range(1, size + 1)
    return (
        task(
            [
                router,
                "r0 as Router",
                f"r{size + 1} as Router",
                *(f"r{i} as Router {{ next $r{i - 1} left $r{i - 1} right $r{i + 1} }}" for i in inner),
            ],
            (f"$r{i}.next $r{i + 1}" for i in inner),
            (f"$r{i}.next.next not $r{i}" for i in inner),
        ),
        size,
    )


def tower(size: int) -> Family:
    """A stack of blocks is built again in another order."""
    order = shuffled(f"b{i}" for i in range(size))
    return (
        task(
            [
                "class Block { top as *Block bottom as *Block }",
                action(
                    "unstack(x as *Block)",
                    "$x.top null $x.bottom not null",
                    "$x.bottom null $x.bottom.top null",
                ),
                action(
                    "stack(x as *Block, y as *Block)",
                    "$x not $y $x.top null $x.bottom null $y.top null",
                    "$x.bottom $y $y.top $x",
                ),
                *(
                    f"b{i} as Block {{ top {f'$b{i + 1}' if i + 1 < size else 'null'} "
                    f"bottom {f'$b{i - 1}' if i else 'null'} }}"
                    for i in range(size)
                ),
            ],
            (f"${a}.bottom ${b}" for a, b in itertools.pairwise(order)),
        ),
        2 * size - 2,
    )


def hanoi(discs: int) -> Family:
    def clear(disc: int) -> str:
        return " ".join(f"$d{k}.peg not $this.peg $d{k}.peg not $to" for k in range(disc))

    return (
        task(
            [
                "class Peg class Disc { peg $a } a as Peg b as Peg c as Peg",
                *(
                    f"d{i} as Disc {{ {action('move(to as *Peg)', clear(i), '$this.peg $to')} }}"
                    for i in range(discs)
                ),
            ],
            (f"$d{i}.peg $c" for i in range(discs)),
        ),
        2**discs - 1,
    )


def site_visits(side: int) -> Family:
    """An engineer walks a grid of sites, and swaps a part at each."""

    def around(x: int, y: int) -> str:
        return " ".join(
            f"{name} $s{min(max(x + dx, 0), side - 1)}_{min(max(y + dy, 0), side - 1)}"
            for name, dx, dy in (("n", 0, 1), ("s", 0, -1), ("e", 1, 0), ("w", -1, 0))
        )

    sites = list(itertools.product(range(side), repeat=2))
    return (
        task(
            [
                "class Site { done false n as *Site s as *Site e as *Site w as *Site",
                action("swap", "$at $this", "$this.done true"),
                action(
                    "leave(to as *Site)", "$at $this $to in ($this.n, $this.s, $this.e, $this.w)", "$at $to"
                ),
                "} at $s0_0",
                *(f"s{x}_{y} as Site {{ {around(x, y)} }}" for x, y in sites),
            ],
            (f"$s{x}_{y}.done true" for x, y in sites),
        ),
        2 * side * side - 1,
    )


# Each with a small size and a large one.
FAMILIES: dict[str, tuple[Callable[[int], Family], int, int]] = {
    "ring": (ring, 7, 1600),
    "quorums": (quorums, 12, 1600),
    "pinned quorums": (pinned_quorums, 12, 1600),
    "ordered upgrade": (ordered_upgrade, 9, 1600),
    "torus": (torus, 3, 20),
    "service chain": (service_chain, 9, 1600),
    "version skew": (version_skew, 6, 1000),
    "rotation": (rotation, 8, 500),
    "rotation with no spare": (lambda size: rotation(size, spare=0), 8, 500),
    "shuffle": (shuffle, 8, 3000),
    "replacement": (replacement, 8, 2400),
    "evacuation": (evacuation, 5, 150),
    "key rollover": (key_rollover, 12, 1600),
    "retirement": (retirement, 30, 5000),
    "ports": (ports, 40, 5000),
    "ports, one short": (lambda size: ports(size, short=1), 40, 5000),
    "channels": (channels, 40, 5000),
    "failover": (failover, 5, 500),
    "reversal": (reversal, 12, 5000),
    "tower": (tower, 8, 100),
    "hanoi": (hanoi, 4, 12),
    "site visits": (site_visits, 4, 40),
}
