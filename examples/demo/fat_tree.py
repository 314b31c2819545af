"""Prints a k-ary fat tree's switches and links as a containerlab topology."""

import sys


def main(k: int) -> None:
    half = range(k // 2)
    nodes = [f"dc1.core{i * len(half) + j}" for i in half for j in half]
    links = []
    for pod in range(k):
        nodes += [f"dc1.pod{pod}.{tier}{i}" for tier in ("agg", "tor") for i in half]
        for i in half:
            agg = f"dc1.pod{pod}.agg{i}"
            links += [(f"{agg}:up{j}", f"dc1.core{i * len(half) + j}:pod{pod}") for j in half]
            links += [(f"{agg}:down{j}", f"dc1.pod{pod}.tor{j}:up{i}") for j in half]
    print(f"name: fat-tree-{k}\ntopology:\n  nodes:")
    print("\n".join(f"    {node}: {{kind: linux}}" for node in nodes))
    print("  links:")
    print("\n".join(f'    - endpoints: ["{a}", "{z}"]' for a, z in links))


if __name__ == "__main__":
    main(int(sys.argv[1]))
