"""Every operation of the API. `server.routes` serves each router as a FastAPI `APIRouter`."""

from evalsure.routers import (
    bounds,
    checks,
    decisions,
    gaps,
    gate,
    leaderboard,
    metrics,
    plan,
    resample,
    significance,
)

ROUTERS = (
    decisions.router,
    gate.router,
    leaderboard.router,
    gaps.router,
    metrics.router,
    significance.router,
    bounds.router,
    resample.router,
    checks.router,
    plan.router,
)
OPERATIONS = {operation.id: operation for router in ROUTERS for operation in router.operations}
