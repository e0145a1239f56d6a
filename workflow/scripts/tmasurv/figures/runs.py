"""The runs in a table of results, and their names. A run is a model on one encoder's features of one bag."""

from collections.abc import Mapping

import pandas as pd

RunKey = tuple[str, str, str]  # model, encoder and bag, which is empty for a model that sees no image


def run_keys(table: pd.DataFrame) -> list[RunKey]:
    """Of each row."""
    return list(zip(table["model"], table["encoder"], table["bag"].fillna(""), strict=True))


def run_names(table: pd.DataFrame, titles: Mapping[str, str]) -> dict[RunKey, str]:
    """In the table's order. A bag or an encoder is named only where the model has several."""
    runs, names = list(dict.fromkeys(run_keys(table))), {}
    for model, encoder, bag in runs:
        name = titles.get(model, model)
        if any(other[0] == model and other[2] != bag for other in runs):
            name += f" ({bag})"
        if any(other[0] == model and other[1] != encoder for other in runs):
            name += f", {encoder}"
        names[model, encoder, bag] = name
    return names


def of_run(table: pd.DataFrame, run: RunKey) -> pd.DataFrame:
    model, encoder, bag = run
    return table[(table["model"] == model) & (table["encoder"] == encoder) & (table["bag"].fillna("") == bag)]
