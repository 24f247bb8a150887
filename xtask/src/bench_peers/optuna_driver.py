"""Tunes task.json with Optuna's TPE and Wilcoxon pruner, and writes best.txt.

This is Optuna's documented way to optimise a mean over instances. It has no capping.
"""

import json
import random
import subprocess
from pathlib import Path
from statistics import fmean
from typing import Any

import optuna

INSTANCES_PER_TRIAL = 10
PENALTY = 10


def flags(values: dict[str, Any]) -> list[str]:
    return [word for name, value in values.items() for word in (f"-{name}", str(value))]


class Objective:
    """A trial's mean PAR10. It stops the study when the solver time is spent."""

    def __init__(self, task: dict[str, Any]) -> None:
        self.task = task
        self.spent = 0.0
        self.random = random.Random(task["seed"])
        instances = self.random.sample(task["instances"], INSTANCES_PER_TRIAL)
        self.cases = [(name, self.random.randrange(2**30)) for name in instances]

    def __call__(self, trial: optuna.Trial) -> float:
        self.suggest(trial)
        costs = []
        for step in self.random.sample(range(len(self.cases)), len(self.cases)):
            if self.spent >= self.task["budget"]:
                trial.study.stop()
                raise optuna.TrialPruned
            costs.append(self.run(trial.params, *self.cases[step]))
            trial.report(costs[-1], step)
            if trial.should_prune():
                # An estimate teaches the sampler more than a pruned trial does.
                break
        return fmean(costs)

    def suggest(self, trial: optuna.Trial) -> None:
        for parameter in self.task["parameters"]:
            name, parent = parameter["name"], parameter["parent"]
            low, high = parameter["bounds"]
            if parent and trial.params.get(parent[0]) != parent[1]:
                continue
            if parameter["choices"]:
                trial.suggest_categorical(name, parameter["choices"])
            elif parameter["kind"] == "integer":
                trial.suggest_int(name, int(low), int(high), log=parameter["log"])
            else:
                trial.suggest_float(name, low, high, log=parameter["log"])

    def run(self, values: dict[str, Any], instance: str, seed: int) -> float:
        cutoff: float = self.task["cutoff"]
        call = [instance, "0", str(cutoff), "0", str(seed), *flags(values)]
        answer = subprocess.check_output(self.task["wrapper"] + call, text=True)
        status, time = answer.partition(": ")[2].split(", ")[:2]
        self.spent += float(time)
        return float(time) if status == "SAT" else PENALTY * cutoff


def default(parameter: dict[str, Any]) -> object:
    return {"integer": int, "real": float}.get(parameter["kind"], str)(
        parameter["default"]
    )


def main() -> None:
    task = json.loads(Path("task.json").read_text())
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=task["seed"]),
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1),
    )
    study.enqueue_trial({each["name"]: default(each) for each in task["parameters"]})
    study.optimize(Objective(task))
    Path("best.txt").write_text(" ".join(flags(study.best_params)))


if __name__ == "__main__":
    main()
