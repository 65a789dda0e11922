"""Whether confidence means what it says."""

import polars as pl

_BINS = 10
# The confidence above which users are told that they can rely on a side.
_SURE = 0.8


def calibration_table(judged: pl.DataFrame) -> pl.DataFrame:
    """For each protocol: the expected calibration error, and the accuracy of the surer half.

    The error is the mean gap between confidence and accuracy over ten bins of equal width.
    `sure` is the share at confidence 0.8 or more, and `sure_accuracy` the accuracy among them.
    """
    confidence, right = pl.col("confidence"), pl.col("predicted") == pl.col("gold")
    rated = judged.filter(confidence.is_not_null(), pl.col("predicted") != 0).with_columns(
        bin=(confidence * _BINS).floor().clip(0, _BINS - 1)
    )
    gap = (confidence - right.cast(pl.Float64)).mean().over("protocol", "bin").abs()
    return (
        rated.with_columns(gap=gap)
        .group_by("protocol", maintain_order=True)
        .agg(
            n=pl.len(),
            confidence=confidence.mean(),
            accuracy=right.mean(),
            calibration_error=pl.col("gap").mean(),
            surer_half=right.filter(confidence >= confidence.median()).mean(),
            sure=(confidence >= _SURE).mean(),
            sure_accuracy=right.filter(confidence >= _SURE).mean(),
        )
        .cast({"protocol": pl.String})
    )
