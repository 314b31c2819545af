"""Small random tasks, with a plain interpreter of their meaning that shares nothing with the planner.

A statement is a pair: its text, and a function of the state and the bindings. So is a term.
"""

import itertools
import operator
import random

UNDEFINED = object()
ORDERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class RandomTask:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.names = [f"o{i}" for i in range(rng.randint(2, 3))]
        self.domains = {"a": [False, True], "b": [False, True], "n": [0, 1, 2], "r": [None, *self.names]}
        self.initial = {
            (name, attribute): rng.choice(values)
            for name in self.names
            for attribute, values in self.domains.items()
        }
        self.actions = {f"act{i}": self.action() for i in range(rng.randint(3, 5))}
        self.always = [
            statement
            for statement in (self.statement([], 2) for _ in range(rng.randint(2, 9)))
            if statement[1](self.initial, {})
        ]
        # Most goals describe a state that could be reached if there were no constraints.
        wanted = self.initial
        for _ in range(rng.randint(2, 10)):
            wanted = rng.choice([wanted, *filter(None, (self.after(wanted, *use) for use in self.uses()))])
        changed = [key for key in wanted if wanted[key] != self.initial[key]]
        self.goal = [self.equation(key, wanted[key]) for key in rng.sample(changed, min(len(changed), 3))]
        self.goal += [self.statement([], 1) for _ in range(rng.random() < 0.4)]

    @staticmethod
    def literal(value):
        return f"${value}" if isinstance(value, str) else {None: "null"}.get(value, str(value).lower())

    def equation(self, key, value):
        return f"${key[0]}.{key[1]} {self.literal(value)}", lambda state, _: state[key] == value

    def owner(self, scope):
        head = self.rng.choice(scope * 4 + self.names)
        if self.rng.random() < 0.8:
            return f"${head}", lambda state, bound: bound.get(head, head)
        return f"${head}.r", lambda state, bound: state[bound.get(head, head), "r"]

    def path(self, scope, attribute):
        text, owner = self.owner(scope)
        return f"{text}.{attribute}", lambda state, bound: state.get(
            (owner(state, bound), attribute), UNDEFINED
        )

    def term(self, scope, attribute):
        if self.rng.random() < 0.15:
            return self.path(scope, attribute)
        if attribute == "r" and self.rng.random() < 0.7:
            return self.owner(scope)
        value = self.rng.choice(self.domains[attribute])
        return self.literal(value), lambda state, bound: value

    def comparison(self, scope):
        attribute = self.rng.choice("aabbnr")
        sign = self.rng.choice(["", "", "not", "in", "not in", *(ORDERS if attribute == "n" else [])])
        terms = [
            self.path(scope, attribute),
            *(self.term(scope, attribute) for _ in range(1 + ("in" in sign))),
        ]

        def holds(state, bound):
            left, *right = values = [term(state, bound) for _, term in terms]
            if UNDEFINED in values:
                return False
            return ORDERS[sign](left, right[0]) if sign in ORDERS else (left in right) != ("not" in sign)

        options = ", ".join(text for text, _ in terms[1:])
        return f"{terms[0][0]} {sign} {f'({options})' if 'in' in sign else options}", holds

    def count(self, scope, depth):
        name = f"x{depth}"
        text, where = self.statement([*scope, name], depth - 1)
        sign, share, grouped = self.rng.choice(list(ORDERS)), self.rng.random() < 0.3, self.rng.random() < 0.4
        limit = self.rng.choice([0, 34, 50, 100] if share else [0, 1, 2])

        def holds(state, bound):
            groups = {}
            for member in self.names:
                groups.setdefault(grouped and state[member, "n"], []).append(
                    where(state, {**bound, name: member})
                )
            return all(
                ORDERS[sign](100 * sum(group), limit * (len(group) if share else 100))
                for group in groups.values()
            )

        by = f"by ${name}.n" * grouped
        return f"count ({name} in T {by} where {text}) {sign} {limit}{'%' * share}", holds

    def statement(self, scope, depth):
        form = self.rng.choice(["plain", "if", "if", "atleast", "atleast", "not", "count", "forall"])
        if depth == 0 or form == "plain":
            return self.comparison(scope)
        if form == "count":
            return self.count(scope, depth)
        if form == "forall":
            name = f"x{depth}"
            text, body = self.statement([*scope, name], depth - 1)
            return (
                f"forall ({name} in T) ({text})",
                lambda state, bound: all(body(state, {**bound, name: member}) for member in self.names),
            )
        texts, parts = zip(*(self.statement(scope, self.rng.randrange(depth)) for _ in range(4)))
        if form == "not":
            return f"not ({texts[0]})", lambda *view: not parts[0](*view)
        if form == "if":
            return f"if ({texts[0]}) then ({texts[1]})", lambda *view: not parts[0](*view) or parts[1](*view)
        need = self.rng.randint(1, 3)
        return (
            f"atleast {need} {{ {'  '.join(texts)} }}",
            lambda *view: sum(part(*view) for part in parts) >= need,
        )

    def action(self):
        scope = ["this", "p"][: self.rng.randint(1, 2)]
        needs = [
            self.statement(scope, self.rng.randrange(2)) for _ in range(self.rng.choice([0, 0, 1, 1, 2]))
        ]
        effects = [
            (self.owner(scope), attribute, self.term(scope, attribute))
            for attribute in self.rng.choices("aabbnr", k=self.rng.choice([1, 1, 2]))
        ]
        return scope, needs, effects

    def text(self):
        lines = ["class T { a false  b false  n 0  r as *T"]
        for name, (scope, needs, effects) in self.actions.items():
            writes = "  ".join(f"{owner[0]}.{attribute} {value[0]}" for owner, attribute, value in effects)
            lines.append(
                f"  action {name}{'(p as *T)' * ('p' in scope)} {{ precondition {{ "
                f"{'  '.join(text for text, _ in needs)} }} postcondition {{ {writes} }} }}"
            )
        lines.append("}")
        for name in self.names:
            values = "  ".join(f"{key} {self.literal(self.initial[name, key])}" for key in self.domains)
            lines.append(f"{name} as T {{ {values} }}")
        for kind, statements in (("goal", self.goal), ("global", self.always)):
            lines += [f"constraint {kind} {{", *(text for text, _ in statements), "}"]
        return "\n".join(lines)

    def uses(self):
        return [
            (name, dict(zip(scope, objects)))
            for name, (scope, _, _) in self.actions.items()
            for objects in itertools.product(self.names, repeat=len(scope))
        ]

    def after(self, state, name, bound):
        """The next state, or None if the action does not apply. Constraints are not checked."""
        _, needs, effects = self.actions[name]
        if not all(holds(state, bound) for _, holds in needs):
            return None
        writes = {}
        for (_, owner), attribute, (_, term) in effects:
            key, value = (owner(state, bound), attribute), term(state, bound)
            if key not in state or value is UNDEFINED or writes.setdefault(key, value) != value:
                return None
        return state | writes

    def is_legal(self, state):
        return state is not None and all(holds(state, {}) for _, holds in self.always)

    def is_goal(self, state):
        return all(holds(state, {}) for _, holds in self.goal)

    def shortest(self, most_states):
        """By breadth-first search: a plan's length, None if there is none, or UNDEFINED if too large."""
        uses, layer, seen = self.uses(), [self.initial], {tuple(self.initial.values())}
        for length in itertools.count():
            if not layer or any(map(self.is_goal, layer)):
                return length if layer else None
            states, layer = layer, []
            for state in filter(None, (self.after(state, *use) for state in states for use in uses)):
                if tuple(state.values()) not in seen:
                    seen.add(tuple(state.values()))
                    layer += [state] * self.is_legal(state)
                if len(seen) > most_states:
                    return UNDEFINED

    def check_every_order(self, steps):
        pending, seen = [(frozenset(), self.initial)], set()
        while pending:
            done, state = pending.pop()
            assert len(done) < len(steps) or self.is_goal(state)
            for step in steps:
                if step["id"] in done or not done.issuperset(step["after"]):
                    continue
                owner, name = step["action"].split(".")
                following = self.after(state, name, {"this": owner, **step["args"]})
                assert self.is_legal(following), f"step {step['id']} after {sorted(done)}"
                key = (done | {step["id"]}, tuple(following.values()))
                if key not in seen:
                    seen.add(key)
                    pending.append((key[0], following))
