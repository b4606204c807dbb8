"""Boosted trees from labelled examples, in the form of `weights.json`."""

import json

import lightgbm
import numpy as np

_SETTINGS = {
    "learning_rate": 0.14,
    "max_depth": 6,
    "num_leaves": 20,
    "min_data_in_leaf": 30,
    "min_sum_hessian_in_leaf": 2,
    "lambda_l2": 10,
    "feature_fraction": 0.15,
    "extra_trees": True,  # Limits that are drawn at random suit new sites better than the best ones do.
    "max_bin": 15,
    "use_missing": False,
    "boost_from_average": False,
    "num_threads": 1,
    "deterministic": True,
    "seed": 0,
    "verbosity": -1,
}
_TREES = 220


def fit(examples):
    """The weights, from pairs of an example and how much it counts."""
    names = sorted({name for example, _ in examples for name in example.names})
    ends = np.cumsum([len(example.worth) for example, _ in examples])
    table = np.zeros((ends[-1], len(names)), np.float32)
    for (example, _), end in zip(examples, ends, strict=True):
        table[end - len(example.worth) : end, np.searchsorted(names, example.names)] = example.table.toarray()
    counts = np.repeat(
        [weight * min(1, 400 / (len(each.worth) + 1)) ** 0.7 for each, weight in examples], np.diff([0, *ends])
    )
    share = np.concatenate([example.share_wanted for example, _ in examples])
    worth = np.concatenate([example.worth for example, _ in examples])
    first = _fit_contests(examples, table, ends)
    ranks = np.split(first.predict(table, num_threads=1), ends[:-1])
    won = np.concatenate([example.winners(own) for (example, _), own in zip(examples, ranks, strict=True)])
    models = {
        "first": first,
        "text": _fit_chances(table, np.maximum(share, worth), counts),
        "wanted": _fit_chances(table, worth, counts),
        "column": _fit_chances(table[won], worth[won], counts[won]),
    }
    return {
        question: [_plain(tree["tree_structure"], names) for tree in model.dump_model()["tree_info"]]
        for question, model in models.items()
    }


def _fit_chances(table, chances, counts):
    data = lightgbm.Dataset(table, np.minimum(1, chances), weight=counts)
    return lightgbm.train(_SETTINGS | {"objective": "cross_entropy"}, data, _TREES)


def _fit_contests(examples, table, ends):
    """In each contest for a text, some right reading should come first: a softmax over the contest's candidates."""
    members, contests, rights, weights = [], [], [], []
    for (example, weight), end in zip(examples, ends, strict=True):
        for right, wrong, worth in example.contests:
            members.append(np.concatenate([right, wrong]) + end - len(example.worth))
            rights += [np.ones(len(right)), np.zeros(len(wrong))]
            contests.append(np.full(len(right) + len(wrong), len(weights)))
            weights.append(weight * worth * min(1, 15 / len(example.contests)) ** 0.5)
    used, members = np.unique(np.concatenate(members), return_inverse=True)
    contests, rights = np.concatenate(contests), np.concatenate(rights)
    weights = np.array(weights)[contests]

    def objective(scores, _):
        odds = np.exp(scores[members] - scores.max())
        share = odds / np.bincount(contests, odds)[contests]
        wanted = odds * rights / np.bincount(contests, odds * rights)[contests]
        slopes = np.bincount(members, weights * (share - wanted), len(used))
        return slopes, np.bincount(members, weights * (share * (1 - share) + 0.002), len(used))

    data = lightgbm.Dataset(table[used], np.zeros(len(used)))
    return lightgbm.train(_SETTINGS | {"objective": objective}, data, _TREES)


def _plain(node, names):
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    branches = (_plain(node[side], names) for side in ("left_child", "right_child"))
    return [names[node["split_feature"]], round(node["threshold"], 3), *branches]


def as_json(weights):
    """A tree on each line."""
    models = (f'"{name}": [\n' + ",\n".join(map(json.dumps, trees)) + "\n]" for name, trees in weights.items())
    return "{" + ",\n".join(models) + "}\n"
