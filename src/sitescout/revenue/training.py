"""Build the model stage by stage, keeping a stage only if it helps on the training folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sitescout.config.revenue import Revenue
from sitescout.revenue.encoding import Sites
from sitescout.revenue.learners import ForestShape, Kind, Linear, Trees, fit_learner
from sitescout.revenue.model import Model
from sitescout.revenue.preparation import Preparation
from sitescout.revenue.residuals import fit_surface
from sitescout.revenue.selection import select
from sitescout.revenue.tuning import tune_forest
from sitescout.stats.splits import assign_folds, fold_rows

MIXES: dict[str, tuple[Kind, ...]] = {
    "linear": ("linear",),
    "forest": ("forest",),
    "boosting": ("boosting",),
    "average": ("forest", "boosting"),
    "blend": ("linear", "forest", "boosting"),
}
# The share of the squared error that a stage must remove: any less is mostly luck.
MIN_GAIN = 0.01
TUNING_FOLDS = 2
MIN_STORES, MIN_STORES_TO_KRIGE, MIN_STORES_FOR_TREES, MANY_STORES = 20, 50, 80, 3000


@dataclass(frozen=True)
class Effort:
    """How much is tried. It is set once, by the number of stores, so that all folds agree."""

    trees: bool
    kriging: bool
    inner_folds: int
    trials: int
    repeats: int

    @classmethod
    def of(cls, stores: int, settings: Revenue) -> "Effort":
        trees, many = stores >= MIN_STORES_FOR_TREES, stores > MANY_STORES
        trials = 12 if 400 <= stores <= MANY_STORES else 6
        if settings.tuning_trials is not None:
            trials = settings.tuning_trials
        return cls(
            trees=trees,
            kriging=stores >= MIN_STORES_TO_KRIGE,
            inner_folds=3 if many else 5,
            trials=trials if trees else 0,
            repeats=settings.repeats or (2 if many else 3 if trees else 6),
        )


@dataclass(frozen=True)
class Recipe:
    """Which learners to average, and how to fit them. With none, it is the chain mean."""

    kinds: tuple[Kind, ...] = ()
    selected: bool = False
    shape: ForestShape = ForestShape()  # noqa: RUF009 (frozen)


class _Fitter:
    """Fits recipes to one set of stores, each learner only once."""

    def __init__(self, stores: Sites, settings: Revenue) -> None:
        self.stores, self.settings = stores, settings
        self.preparation = Preparation.fit(stores)
        self.design = self.preparation(stores)
        self._learners: dict[tuple, Linear | Trees] = {}

    @cached_property
    def selected(self) -> np.ndarray:
        design = self.design
        return select(design.within_chain, design.excess, self.stores.address, self.settings)

    def model(self, recipe: Recipe) -> Model:
        return Model(self.preparation, tuple(self._learner(kind, recipe) for kind in recipe.kinds))

    def _learner(self, kind: Kind, recipe: Recipe) -> Linear | Trees:
        key = (kind, recipe.selected, recipe.shape if kind == "forest" else None)
        if key not in self._learners:
            used = self.selected if recipe.selected else np.ones(self.stores.values.shape[1], bool)
            # Trees need a feature that varies; without one, they too give the chain's level.
            fitted = kind if np.ptp(self.design.features[:, used], axis=0).any() else "linear"
            self._learners[key] = fit_learner(
                fitted, self.design, used, recipe.shape, self.settings.seed
            )
        return self._learners[key]


class _InnerFolds:
    """Judges recipes by cross-validation within the training stores."""

    def __init__(self, stores: Sites, folds: int, settings: Revenue) -> None:
        self.stores, self.fold = stores, assign_folds(stores.address, folds, settings.seed)
        self._parts = [
            (_Fitter(stores[train], settings), test) for train, test in fold_rows(self.fold)
        ]
        self._residuals: dict[Recipe, np.ndarray] = {}

    def residuals(self, recipe: Recipe) -> np.ndarray:
        if len(recipe.kinds) > 1:
            alone = [self.residuals(replace(recipe, kinds=(kind,))) for kind in recipe.kinds]
            return np.mean(alone, axis=0)
        if recipe not in self._residuals:
            self._residuals[recipe] = self._held_out(recipe, len(self._parts))
        return self._residuals[recipe]

    def error(self, recipe: Recipe) -> float:
        return float(np.mean(self.residuals(recipe) ** 2))

    def quick_error(self, recipe: Recipe) -> float:
        """On the first folds alone, which leaves the others to judge the search."""
        return float(np.nanmean(self._held_out(recipe, TUNING_FOLDS) ** 2))

    def _held_out(self, recipe: Recipe, folds: int) -> np.ndarray:
        predicted = np.full(len(self.stores), np.nan)
        for fitter, test in self._parts[:folds]:
            predicted[test] = fitter.model(recipe).predict(self.stores[test])
        return self.stores.log_revenue - predicted


@dataclass(frozen=True)
class Training:
    """The final model, and what was tried on the way."""

    model: Model
    residuals: np.ndarray
    """Of each training store, from the inner fold that held it out."""
    stages: dict[str, Model]
    """Each stage, applied on top of the earlier ones that were kept."""
    kept: list[str]
    inner_rmse: dict[str, float]
    trials: list[tuple[ForestShape, float]]


def train(stores: Sites, effort: Effort, settings: Revenue) -> Training:
    inner = _InnerFolds(stores, effort.inner_folds, settings)
    mixes = MIXES if effort.trees else {"linear": MIXES["linear"]}
    mixes = mixes if stores.values.shape[1] else {}
    recipes = {"chain_mean": Recipe()} | {name: Recipe(kinds) for name, kinds in mixes.items()}
    best, kept = Recipe(), []
    trials: list[tuple[ForestShape, float]] = []

    def challenge(stage: str, options: list[Recipe]) -> None:
        nonlocal best
        recipes[stage] = min(options, key=inner.error)
        if inner.error(recipes[stage]) < (1 - MIN_GAIN) * inner.error(best):
            best = recipes[stage]

    if mixes:
        challenge("model", [Recipe(kinds) for kinds in mixes.values()])
        del recipes["model"]
        challenge("selection", [Recipe(kinds, selected=True) for kinds in mixes.values()])
    if mixes and effort.trials:
        trials = tune_forest(
            lambda shape: inner.quick_error(Recipe(("forest",), best.selected, shape)),
            trials=effort.trials,
            seed=settings.seed,
        )
        tuned = replace(best, shape=min(trials, key=lambda trial: trial[1])[0])
        with_forest = [kinds for kinds in mixes.values() if "forest" in kinds]
        challenge("tuning", [replace(tuned, kinds=kinds) for kinds in with_forest])
    kept = ["chain_mean", *(name for name, kinds in mixes.items() if kinds == best.kinds)]
    kept += ["selection"] * best.selected + ["tuning"] * (best.shape != ForestShape())

    fitter = _Fitter(stores, settings)
    stages = {name: fitter.model(recipe) for name, recipe in recipes.items()}
    errors = {name: inner.error(recipe) for name, recipe in recipes.items()}
    model, residuals = fitter.model(best), inner.residuals(best)
    if effort.kriging:
        surface, kriged = fit_surface(stores.xy_m, residuals, inner.fold)
        stages["kriging"] = replace(model, surface=surface)
        errors["kriging"] = float(np.mean((residuals - kriged) ** 2))
        if errors["kriging"] < (1 - MIN_GAIN) * inner.error(best):
            model, residuals, kept = stages["kriging"], residuals - kriged, [*kept, "kriging"]
    errors["final"] = float(np.mean(residuals**2))
    rmse = {name: error**0.5 for name, error in errors.items()}
    return Training(model, residuals, stages | {"final": model}, kept, rmse, trials)
