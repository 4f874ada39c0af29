"""Bayesian search over the shape of the random forest."""

from collections.abc import Callable
from dataclasses import asdict

import optuna

from sitescout.revenue.learners import ForestShape

RANDOM_TRIALS = 4
optuna.logging.set_verbosity(optuna.logging.WARNING)


def tune_forest(
    error: Callable[[ForestShape], float], *, trials: int, seed: int
) -> list[tuple[ForestShape, float]]:
    """Each shape tried and its error, starting with the default."""

    def objective(trial: optuna.Trial) -> float:
        return error(
            ForestShape(
                trees=trial.suggest_int("trees", 25, 100, step=25),
                depth=trial.suggest_int("depth", 3, 16),
                leaf_stores=trial.suggest_int("leaf_stores", 2, 30, log=True),
                feature_share=trial.suggest_float("feature_share", 0.15, 0.8),
            )
        )

    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(asdict(ForestShape()))
    study.optimize(objective, n_trials=trials)
    return [(ForestShape(**trial.params), trial.values[0]) for trial in study.trials]
