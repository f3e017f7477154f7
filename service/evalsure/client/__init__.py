"""The Python client."""

from typing import Any

from evalsure.client.connection import Connection, read_model
from evalsure.client.endpoint import Endpoint
from evalsure.client.errors import EvalsureError, ProblemError, ServerError
from evalsure.limits import Limits
from evalsure.schemas import bounds, checks, decisions, metrics, plan, resample, significance
from evalsure.schemas.tables import TablePreview

__all__ = ["Client", "EvalsureError", "ProblemError", "ServerError"]


class Client(Connection):
    """Every operation as a method, named by its id, that takes the request's fields as keywords.

    A per-row field is a list, a NumPy array or a pandas column. With `file=` it names a column instead.

        with Client("http://127.0.0.1:8000") as client:
            result = client.compare(y_true=y, models={"new": new, "old": old}, metric="accuracy")
    """

    compare = Endpoint(decisions.CompareResult)
    select = Endpoint(decisions.SelectResult)

    classification_metrics = Endpoint(metrics.ClassificationResult)
    score_metrics = Endpoint(metrics.ScoresResult)
    probability_metrics = Endpoint(metrics.MetricsResult)
    regression_metrics = Endpoint(metrics.MetricsResult)
    mean_metric = Endpoint(metrics.MeanMetricResult)

    sign_test = Endpoint(significance.SignResult)
    paired_t_test = Endpoint(significance.PairedTResult)
    welch_test = Endpoint(significance.WelchResult)
    wilcoxon_test = Endpoint(significance.WilcoxonResult)
    permutation_test = Endpoint(significance.PermutationResult)
    mcnemar_test = Endpoint(significance.McNemarResult)
    delong_test = Endpoint(significance.DeLongResult)
    corrected_t_test = Endpoint(significance.CorrectedTResult)
    five_by_two_test = Endpoint(significance.FiveByTwoResult)
    friedman_test = Endpoint(significance.FriedmanResult)
    adjust_p_values = Endpoint(significance.AdjustResult)

    bound_mean = Endpoint(bounds.MeanBoundResult)
    bound_sequential = Endpoint(bounds.SequentialBoundResult)
    bound_mcdiarmid = Endpoint(bounds.McDiarmidResult)
    bound_rademacher = Endpoint(bounds.RademacherResult)
    bound_vc = Endpoint(bounds.VcBoundResult)
    bound_generalization = Endpoint(bounds.GeneralizationBoundResult)
    bound_linear_regression = Endpoint(bounds.LinearRegressionBoundResult)
    bound_pac_bayes = Endpoint(bounds.RiskBoundResult)

    resample_holdout = Endpoint(resample.SplitsResult)
    resample_kfold = Endpoint(resample.SplitsResult)
    resample_bootstrap = Endpoint(resample.SplitsResult)
    resample_time_series = Endpoint(resample.SplitsResult)

    check_tails = Endpoint(checks.TailsResult)
    check_leakage = Endpoint(checks.LeakageResult)
    check_shift = Endpoint(checks.ShiftResult)

    plan_validation_size = Endpoint(plan.ValidationSizeResult)
    plan_power = Endpoint(plan.PowerResult)

    def preview(self, file: Any, **options: Any) -> TablePreview:
        """A file's columns and first rows, as the other methods would read them."""
        return read_model(TablePreview, self.post("/v1/preview", options, {"file": file}))

    def limits(self) -> Limits:
        """How much one request to this server may ask for."""
        return read_model(Limits, self._send("GET", "/v1/limits"))
