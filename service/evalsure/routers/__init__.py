"""Every operation of the API, by family."""

from evalsure.routers import bounds, checks, decisions, metrics, plan, resample, significance

FAMILIES = tuple(
    module.family for module in (decisions, metrics, significance, bounds, resample, checks, plan)
)
OPERATIONS = {operation.id: operation for family in FAMILIES for operation in family.operations}
