"""Does a judge's help keep the promise, however few the labels and however good or bad the judge?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from calibration import two_models
from calibration.study import Cell, Section
from evalsure.stats.labels import Labels

POPULATION = 40_000


@dataclass(frozen=True)
class Study:
    name: str
    labels: int
    errors: float
    """The share of answers that the judge misgrades; on the scale "normal", its noise."""
    rows: int = 1000
    scale: str = "0/1"
    rate: float = 0.6
    loss: float = 0.0
    flatters: bool = False
    """The judge errs only on the new model, giving it top marks."""
    is_declared: bool = False
    group: int = 1
    labels_groups: bool = False
    tasks: int = 1
    quick: bool = False

    def population(self, random: np.random.Generator) -> two_models.Columns:
        shape, per_unit = (POPULATION // self.group, self.group), (POPULATION // self.group, 1)

        def luck() -> np.ndarray:
            return (random.normal(size=per_unit) + random.normal(size=shape)) / np.sqrt(2)

        tasks = np.linspace(-0.5, 0.5, self.tasks)[np.arange(shape[0]) % self.tasks, None] * (self.tasks > 1)
        shared, columns = special.ndtri(self.rate) + tasks + 0.8 * luck(), {}
        for model, loss in (("old", 0), ("new", self.loss)):
            quality = shared - loss + 0.6 * luck()
            human, other = self._marks(quality), self._marks(random.permutation(quality))
            if self.flatters:
                other = np.full(shape, human.max()) if model == "new" else human
            elif self.scale == "0/1":
                other = 1 - human
            judge = np.where(special.ndtr(luck()) < self.errors, other, human)
            columns[model] = human + self.errors * luck() if self.scale == "normal" else judge
            columns[f"human_{model}"] = human
        return columns if self.loss else two_models.mirrored(columns)

    def _marks(self, quality: np.ndarray) -> np.ndarray:
        marks = {"0/1": quality > 0, "1-5": np.clip(np.round(3 + quality), 1, 5), "normal": quality}
        return marks[self.scale].astype(float)

    def labelled(self, random: np.random.Generator) -> np.ndarray:
        """Equally many in each task."""
        size = self.group if self.labels_groups else 1
        places = random.permutation(self.rows // size // self.tasks)[: self.labels // size // self.tasks]
        return np.isin(np.arange(self.rows) // size // self.tasks, places)


def measure(study: Study, random: np.random.Generator, trials: int) -> list[two_models.Outcome]:
    return measure_on(study.population(random), study, random, trials)


def measure_on(
    population: two_models.Columns, study: Study, random: np.random.Generator, trials: int
) -> list[two_models.Outcome]:
    declared = {"low": 1, "high": 5} if study.is_declared else {}

    def draw() -> tuple[dict, dict]:
        rows = two_models.drawn(population, random, study.rows // study.group, study.tasks)
        labelled = study.labelled(random)

        def fields(prefix: str, kept: np.ndarray | slice) -> dict:
            return declared | {
                "models": {model: rows[prefix + model][kept] for model in ("old", "new")},
                "groups": Labels.of(rows["units"][kept]) if study.group > 1 else None,
                "tasks": Labels.of(rows["tasks"][kept]) if study.tasks > 1 else None,
            }

        human = {model: np.where(labelled, rows[f"human_{model}"], np.nan) for model in ("old", "new")}
        return fields("", slice(None)) | {"human": human}, fields("human_", labelled)

    truths = population["human_old"].mean(), population["human_new"].mean()
    is_slow = study.labels >= 300 or study.group > 1 or study.tasks > 1 or study.scale != "0/1"
    return two_models.measure(study.name, truths, draw, trials // 2 if is_slow else trials)


STUDIES = [
    Study("0/1, 10 labels, 5% wrong, equal", 10, 0.05),
    Study("0/1, 50 labels, 5% wrong, equal", 50, 0.05, quick=True),
    Study("0/1, 50 labels, 5% flattered", 50, 0.05, loss=0.3, flatters=True),
    Study("0/1, 100 labels, 1% wrong", 100, 0.01, loss=0.25),
    Study("0/1 at 95%, 100 labels, 2% wrong, equal", 100, 0.02, rate=0.95),
    Study("0/1, 300 labels of 3,000, 5% wrong", 300, 0.05, rows=3000, loss=0.15),
    Study("0/1, 300 labels, 30% flattered", 300, 0.3, loss=0.15, flatters=True),
    Study("0/1, 30 labels, useless judge, equal", 30, 0.5),
    Study("0/1, 300 labels, useless judge", 300, 0.5, loss=0.15),
    Study("Ratings, 100 labels, 4% flattered", 100, 0.04, scale="1-5", loss=0.2, flatters=True),
    Study(
        "Ratings with low and high, 100 labels, 10% wrong", 100, 0.1, scale="1-5", loss=0.2, is_declared=True
    ),
    Study("Normal, 15 labels, noise 0.3, equal", 15, 0.3, scale="normal"),
    Study("Normal, 200 labels, noise 0.3", 200, 0.3, scale="normal", loss=0.1),
    Study("0/1, 200 labels across 50 groups, 5% wrong, equal", 200, 0.05, group=20),
    Study(
        "0/1, 30 of 200 groups labelled, 5% flattered",
        150,
        0.05,
        loss=0.3,
        flatters=True,
        group=5,
        labels_groups=True,
    ),
    Study(
        "Normal, 25 of 100 groups labelled, noise 0.5, equal",
        250,
        0.5,
        scale="normal",
        group=10,
        labels_groups=True,
    ),
    Study("0/1 at 85%, 10 tasks of 6 labels, 2% wrong", 60, 0.02, rate=0.85, loss=0.3, tasks=10),
]

_INTRODUCTION = """\
A judge scores 1,000 rows of each model, unless the row says otherwise, and people label a random part. Scores
are 0/1 (about 60% right), 1-to-5 ratings, or normal with variance 1; only one row declares their range. A
judge that is *wrong* on some share of answers flips a 0/1 score, or gives another row's rating. One that
*flatters* is right about the old model, and gives that share of the new one's answers top marks. In groups,
both the quality and the judge's errors cluster. The method beside is `compare` on the labels alone.
Rows with 300 labels, groups, tasks or other scores than 0/1 take half of the trials."""

SECTION = Section(
    "Judges",
    [Cell(study.name, partial(measure, study), study.quick) for study in STUDIES],
    partial(two_models.describe, _INTRODUCTION, "by labels alone"),
)
