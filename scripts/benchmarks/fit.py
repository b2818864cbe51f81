"""Holds mlp.fit's defaults against scikit-learn's MLP on the same 80/20 splits.

usage: python fit.py MLP [FILE.csv:TARGET...]     (needs scikit-learn and pandas)

scikit-learn's own small data sets are always included. Its MLP gets an imputer, a scaler and a
one-hot encoder, and for regression a scaled target. Scores are accuracy, or R² for numbers.
"""

import pathlib
import subprocess
import sys
import tempfile
import warnings

import pandas as pd
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

FIT = """
local options = {target = "target", task = "%s", quiet = true}
local scores = mlp.fit(mlp.read("train.csv", options), {seed = %d, quiet = true}):evaluate(mlp.read("test.csv", options))
print(scores.accuracy or scores.r2)
"""


def tables(arguments):
    for name in ("digits", "wine", "diabetes"):
        table = getattr(datasets, "load_" + name)(as_frame=True).frame
        yield name, table if name == "diabetes" else table.assign(target="c" + table.target.astype(str))
    x, y = datasets.make_friedman1(3000, noise=1, random_state=0)
    yield "friedman", pd.DataFrame(x).add_prefix("f").assign(target=y)
    for argument in arguments:
        path, target = argument.rsplit(":", 1)
        yield pathlib.Path(path).stem, pd.read_csv(path).rename(columns={target: "target"}).dropna(subset="target")


def peer_score(train, test, classifies, seed):
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")))
    net = MLPClassifier(random_state=seed) if classifies else TransformedTargetRegressor(
        MLPRegressor(random_state=seed), transformer=StandardScaler())
    model = make_pipeline(encoder, net).fit(train.drop(columns="target"), train.target)
    return model.score(test.drop(columns="target"), test.target)


def own_score(mlp, train, test, classifies, seed):
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(f"{folder}/train.csv", index=False)
        test.to_csv(f"{folder}/test.csv", index=False)
        code = FIT % ("classification" if classifies else "regression", seed)
        return float(subprocess.run([mlp, "-e", code], cwd=folder, check=True, capture_output=True).stdout)


def main(mlp, *arguments):
    warnings.simplefilter("ignore")
    print("| Data set | Rows | mlp | scikit-learn |\n|---|---|---|---|")
    for name, table in tables(arguments):
        classifies = not pd.api.types.is_numeric_dtype(table.target)
        seeds = range(5 if len(table) < 2000 else 1)
        splits = [(*train_test_split(table, test_size=0.2, random_state=seed, stratify=table.target if classifies else None),
                   classifies, seed) for seed in seeds]
        own = sum(own_score(pathlib.Path(mlp).resolve(), *split) for split in splits) / len(splits)
        peer = sum(peer_score(*split) for split in splits) / len(splits)
        print(f"| {name} | {len(table)} | {own:.3f} | {peer:.3f} |", flush=True)


main(*sys.argv[1:])
