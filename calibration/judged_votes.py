"""The study of judges, on a real judge's scores and real votes."""

from functools import partial

import numpy as np
import pandas as pd

from calibration import two_models
from calibration.judges import Study, measure_on
from calibration.study import Cell, Section, data_folder

FILE = "judged_pairs.csv"


def measure(study: Study, random: np.random.Generator, trials: int) -> list[two_models.Outcome]:
    pairs = pd.read_csv(data_folder() / FILE)
    judge, human = (pairs[[name]].to_numpy(float) for name in ("judge", "human_all"))
    population = {"old": judge, "new": 1 - judge, "human_old": human, "human_new": 1 - human}
    return measure_on(population, study, random, trials)


_INTRODUCTION = """\
The population is LLMFAO's 2,139 pairs of answers (Dmitry Ustalov, `dustalov/llmfao`, CC BY 4.0), each with
the left answer's share by its crowd workers, and by GPT-4 (model-labelled). The left answers stand for the
old model and the right ones for the new, so the judge prefers the model that people find worse. Each trial
draws 1,000 pairs. The method beside is `compare` on the labels alone. 300 labels take
half of the trials."""

SECTION = Section(
    "A real judge",
    [Cell(f"{n} labels", partial(measure, Study(f"{n} labels", n, 0)), needs=[FILE]) for n in (40, 300)],
    partial(two_models.describe, _INTRODUCTION, "by labels alone"),
)
