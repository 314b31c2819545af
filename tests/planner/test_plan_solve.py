"""`plan solve` and `plan export`, checked by programs that share no code with the planner."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from random_tasks import UNDEFINED, RandomTask

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "bench"))

from plan_families import FAMILIES, ROUTER, action, task, upgrade_all  # noqa: E402

SWITCH = ROOT / "examples/plans/switch.sfp"


def plan_command(*arguments):
    return subprocess.run(
        [os.environ["INTERLOCK"], "plan", *map(str, arguments)], capture_output=True, text=True
    )


def solve(path, *options):
    done = plan_command("solve", "--json", path, *options)
    plan = json.loads(done.stdout)
    assert done.returncode == (0 if plan.get("status") == "solved" else 1), done.stderr
    return plan


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "task.sfp").write_text(text)
        return tmp_path / "task.sfp"

    return save


@pytest.fixture
def checked(corpus, tmp_path):
    """Solves a task, and has the outside checker try the workflow's orders."""

    def check(path):
        plan = solve(path)
        assert plan["status"] == "solved"
        (tmp_path / "plan.json").write_text(json.dumps(plan))
        done = subprocess.run(
            [
                sys.executable,
                corpus / "tools/check_workflow.py",
                path,
                tmp_path / "plan.json",
                "--samples",
                "12",
                "--exhaustive",
                "1000",
            ],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        assert json.loads(done.stdout)["depth"] == plan["waves"]
        return plan

    return check


@pytest.fixture
def generated(corpus, tmp_path):
    def generate(arguments):
        subprocess.run(
            [sys.executable, corpus / "tools/make_plan_task.py", *arguments.split(), "--out", tmp_path],
            check=True,
        )
        return tmp_path / "task.sfp"

    return generate


@pytest.mark.parametrize(
    "arguments, steps, waves",
    [
        ("switch --clients 3 --services 2", 5, 3),
        ("switch --clients 200 --services 4", 203, 3),
        ("cloudburst --apps 1 --clients 3", 34, 19),
        ("cloudburst --apps 3 --clients 7", 98, 19),
        ("fabric --radix 4 --keep 1", 60, 6),
        ("fabric --radix 16 --keep 4", 960, 6),
        ("fabric --radix 12 --keep 5", 540, 18),
        ("oneway --size 200", 200, 1),
    ],
)
def test_generated_tasks_get_shortest_workflows(generated, checked, arguments, steps, waves):
    plan = checked(generated(arguments))
    assert len(plan["steps"]) == steps and plan["waves"] <= waves


@pytest.mark.parametrize("name, steps", [("problem7", 24), ("usecase12", 3), ("blocks", 3)])
def test_the_tasks_of_the_languages_authors(corpus, checked, name, steps):
    assert len(checked(corpus / f"data/sfp/{name}.sfp")["steps"]) == steps


def test_an_unsolvable_task_names_the_constraint_and_the_objects(generated):
    blame = solve(generated("fabric --radix 8 --keep 3 --stuck"))["blame"]
    assert blame["objects"] == ["agg8_1"] and blame["constraints"][0]["text"] == "$agg8_1.drained false"
    plan = solve(generated("oneway --size 200 --stuck"))
    assert (
        plan["status"] == "unsolvable" and "room for only" in plan["reason"] and plan["blame"]["constraints"]
    )


@pytest.mark.parametrize("name", FAMILIES)
def test_other_families(saved, request, name):
    family, size, _ = FAMILIES[name]
    text, best = family(size)
    if best is None:
        assert solve(saved(text))["status"] == "unsolvable"
        return
    # The outside checker knows nothing of topologies.
    plan = (solve if name == "torus" else request.getfixturevalue("checked"))(saved(text))
    assert best <= len(plan["steps"]) <= 1.5 * best


@pytest.mark.parametrize("name, size", [("shuffle", 200), ("replacement", 1000)])
def test_tasks_with_too_many_arguments_to_try_them_all(saved, checked, name, size):
    text, best = FAMILIES[name][0](size)
    assert len(checked(saved(text))["steps"]) == best


def test_a_leader_is_changed_once_if_the_others_can_be_upgraded_first(saved, checked):
    text, best = FAMILIES["failover"][0](12)
    assert len(checked(saved(text))["steps"]) == best


def test_a_case_that_a_list_in_the_precondition_rules_out_is_no_move(saved, tmp_path):
    slide = action(
        "slide(to as *Cell)", "$this.at in ($to.left, $to.right)", "$this.at $to $this.at.free true"
    )
    ring = [f"c{i} as Cell {{ left $c{(i - 1) % 5} right $c{(i + 1) % 5} }}" for i in range(5)]
    kinds = f"class Cell {{ free false left as *Cell right as *Cell }} class Tile {{ at $c0 {slide} }}"
    plan_command("export", saved(task([kinds, *ring, "t as Tile"], ["$t.at $c2"])), "-o", tmp_path)
    assert (tmp_path / "domain.pddl").read_text().count("(:action") == 10


def test_random_tasks_agree_with_breadth_first_search(saved):
    answers = []
    for seed in range(int(os.environ.get("INTERLOCK_SEEDS", 200))):
        random_task = RandomTask(seed)
        plan = solve(saved(random_task.text()))
        if plan["status"] == "solved":
            random_task.check_every_order(plan["steps"])
        else:
            assert plan["status"] == "unsolvable", seed
            assert random_task.shortest(most_states=1000) in (None, UNDEFINED), seed
        answers.append(plan["status"])
    assert min(answers.count("solved"), answers.count("unsolvable")) > len(answers) / 5


def test_three_chains_that_are_safe_in_pairs_do_not_all_run_at_once(saved, checked):
    text = upgrade_all(3, ["atleast 1 { $r0.drained false  $r1.drained false  $r2.drained false }"])
    assert checked(saved(text))["waves"] == 6


def test_a_broken_start_is_mended_first_and_only_when_asked(saved):
    path = saved(
        task(
            [ROUTER, "a as Router { drained true } b as Router { drained true } c as Router"],
            ["$c.upgraded true"],
            ["count (r in Router where $r.drained false) >= 2"],
        )
    )
    refusal = solve(path)
    assert "--recover" in refusal["reason"] and refusal["blame"]["objects"] == ["a", "b"]
    steps = solve(path, "--recover")["steps"]
    assert [(step["action"], step["wave"]) for step in steps] == [
        ("a.undrain", 1),
        ("b.undrain", 2),
        ("c.drain", 3),
        ("c.upgrade", 4),
    ]


def test_what_cannot_be_settled_in_time_is_unknown(saved):
    # Each move flips two bits, so an odd number can never be set.
    flips = [
        action(
            f"flip{a}{b}(other as *Bit)",
            f"$other not $this $this.on {a} $other.on {b}",
            f"$this.on {1 - a} $other.on {1 - b}",
        )
        for a in (0, 1)
        for b in (0, 1)
    ]
    bits = range(60)
    path = saved(
        task(
            ["class Bit { on 0", *flips, "}", *(f"b{i} as Bit" for i in bits)],
            (f"$b{i}.on {int(i == 0)}" for i in bits),
        )
    )
    assert solve(path, "--time-limit", 0.3)["status"] == "unknown"


def test_text_and_graphviz():
    assert plan_command("solve", SWITCH).stdout == (
        "Wave 1\n  web2.start\n"
        "Wave 2\n  pc1.redirect(to=web2)\n  pc2.redirect(to=web2)\n  pc3.redirect(to=web2)\n"
        "Wave 3\n  web1.stop\n5 steps in 3 waves.\n"
    )
    edges = re.findall(r"(\d) -> (\d)", plan_command("solve", "--format", "dot", SWITCH).stdout)
    assert sorted(map("".join, edges)) == ["01", "02", "03", "14", "24", "34"]


def test_a_faulty_file_is_bad_input(saved):
    done = plan_command("solve", saved("class A { up true }\na as A\nconstraint goal { $a.upp true }"))
    assert (
        done.returncode == 2 and "task.sfp:3:19: an object of class A has no attribute `upp`" in done.stderr
    )


def test_an_empty_file_is_not_a_goal_that_holds(saved):
    assert plan_command("solve", saved("")).returncode == 2


def read_pddl(path):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(";.*", "", path.read_text())):
        if token == "(":
            stack.append([])
        elif token == ")":
            stack[-2].append(stack.pop())
        else:
            stack[-1].append(token)
    return stack[0][0][2:]


def shortest_in_pddl(folder):
    domain, problem = read_pddl(folder / "domain.pddl"), {
        part[0]: part[1:] for part in read_pddl(folder / "problem.pddl")
    }
    derived = {part[1][0]: part[2] for part in domain if part[0] == ":derived"}

    def holds(condition, state):
        head, parts = condition[0], (holds(part, state) for part in condition[1:])
        if head in derived:
            return holds(derived[head], state)
        return {"and": all, "or": any, "not": lambda one: not next(one)}.get(head, lambda _: head in state)(
            parts
        )

    layer, seen, length = {frozenset(fact[0] for fact in problem[":init"])}, set(), 0
    while layer and not any(holds(problem[":goal"][0], state) for state in layer):
        seen |= layer
        layer = {
            state - {effect[1][0] for effect in part[7][1:] if effect[0] == "not"}
            | {effect[0] for effect in part[7][1:] if effect[0] != "not"}
            for state in layer
            for part in domain
            if part[0] == ":action" and holds(part[5], state)
        } - seen
        length += 1
    return length if layer else None


@pytest.mark.parametrize(
    "text, length",
    [
        (SWITCH.read_text(), 5),
        (upgrade_all(4, ["count (r in Router where $r.drained false) >= 3"]), 12),
        FAMILIES["rotation"][0](3),
        FAMILIES["rotation with no spare"][0](3),
    ],
    ids=["switch", "count", "rotation", "unsolvable"],
)
def test_exported_pddl_has_the_same_shortest_plan(saved, tmp_path, text, length):
    assert plan_command("export", saved(text), "-o", tmp_path / "pddl").returncode == 0
    assert shortest_in_pddl(tmp_path / "pddl") == length
