"""CPLEX with its parameters on the command line: FILE NAME=VALUE..."""

import functools
import sys

import cplex

# Optimal, and optimal within the gap's tolerance.
SOLVED = (101, 102)


def main(instance: str, *settings: str) -> int:
    solver = cplex.Cplex()
    solver.set_results_stream(None)
    solver.set_log_stream(None)
    for setting in settings:
        name, value = setting.split("=")
        functools.reduce(getattr, name.split("."), solver.parameters).set(int(value))
    solver.read(instance)
    solver.solve()
    return 0 if solver.solution.get_status() in SOLVED else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
