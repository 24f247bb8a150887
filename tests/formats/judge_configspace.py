"""Prints what ConfigSpace makes of each row of a table: its active parameters, or `forbidden`."""

import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from ConfigSpace import Configuration, ConfigurationSpace
from ConfigSpace.exceptions import ForbiddenValueError


def read(path: Path) -> Any:
    if path.suffix == ".json":
        return ConfigurationSpace.from_json(path)
    if path.suffix == ".yaml":
        return ConfigurationSpace.from_yaml(path)
    from ConfigSpace.read_and_write import pcs, pcs_new

    text = path.read_text()
    is_new = any(f" {kind} " in text for kind in ("categorical {", "integer", "real"))
    readers = [pcs_new, pcs] if is_new else [pcs, pcs_new]
    try:
        return readers[0].read(text.splitlines())
    except NotImplementedError:
        return readers[1].read(text.splitlines())


def typed(parameter: Any, text: str) -> Any:
    if hasattr(parameter, "lower"):
        return type(parameter.default_value)(text)
    choices = getattr(parameter, "choices", None) or getattr(
        parameter, "sequence", None
    )
    return next(value for value in choices or [parameter.value] if str(value) == text)


def main() -> None:
    warnings.simplefilter("ignore")
    space = read(Path(sys.argv[1]))
    names, *rows = (
        line.split("\t") for line in Path(sys.argv[2]).read_text().splitlines()
    )
    for row in rows:
        texts = dict(zip(names, row))
        vector = np.array(
            [p.to_vector(typed(p, texts[name])) for name, p in space.items()], float
        )
        # Parents come first.
        for index, name in enumerate(space):
            if not all(
                c.satisfied_by_vector(vector) for c in space.parent_conditions_of[name]
            ):
                vector[index] = np.nan
        try:
            # Some of its clauses print while they are checked.
            with redirect_stdout(sys.stderr):
                Configuration(space, vector=vector).check_valid_configuration()
        except ForbiddenValueError:
            print("forbidden")
        else:
            print(
                "".join(
                    "0" if np.isnan(vector[space.index_of[name]]) else "1"
                    for name in names
                )
            )


if __name__ == "__main__":
    main()
