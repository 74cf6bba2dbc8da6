"""The results of `score`: every metric that two inputs support."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rtscore.model.result import FORMAT_VERSION, Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Scores(Mapping[str, Result]):
    """Results by metric."""

    metrics: dict[str, Result]
    # Why metrics that the inputs support were left out.
    left_out: tuple[str, ...] = ()

    def __getitem__(self, metric: str) -> Result:
        return self.metrics[metric]

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __len__(self) -> int:
        return len(self.metrics)

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*dict.fromkeys(warning for result in self.values() for warning in result.warnings), *self.left_out)

    @property
    def attribution(self) -> dict[str, Any] | None:
        """How much of the speaker-attributed error is recognition, and how much is naming the wrong speaker."""
        for attributed, blind in (("sawer", "wer"), ("cpwer", "orcwer")):
            if (
                attributed in self
                and blind in self
                and self[attributed].value is not None
                and self[blind].value is not None
            ):
                total, recognition = self[attributed].error_rate, self[blind].error_rate
                definition = (
                    f"Recognition is {blind}, which ignores who said a word. Speaker attribution is what "
                    f"{attributed} adds to it."
                )
                return {
                    "total": total,
                    "recognition": recognition,
                    "speaker_attribution": total - recognition,
                    "definition": definition,
                }
        return None

    def as_dict(self) -> dict[str, Any]:
        document = {
            "format_version": FORMAT_VERSION,
            "metrics": {name: result.as_dict() for name, result in self.items()},
        }
        return (
            document
            | ({"attribution": self.attribution} if self.attribution else {})
            | {"warnings": list(self.warnings)}
        )

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each metric."""
        import pandas as pd

        rows = {name: {"measure": result.headline, "value": result.value} for name, result in self.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("metric")

    def _repr_html_(self) -> str:
        return str(self.to_dataframe().to_html(float_format="{:.4g}".format, na_rep="–"))
