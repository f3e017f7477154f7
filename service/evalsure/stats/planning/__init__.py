"""How many rows an evaluation needs."""

from evalsure.stats.planning.mcnemar import mcnemar_power, mcnemar_rows
from evalsure.stats.planning.paired_t import paired_t_power, paired_t_rows
from evalsure.stats.planning.power import plan_power
from evalsure.stats.planning.validation_size import plan_validation_size

__all__ = [
    "mcnemar_power",
    "mcnemar_rows",
    "paired_t_power",
    "paired_t_rows",
    "plan_power",
    "plan_validation_size",
]
