"""A job together with the evidence that is wanted beside its score."""

from collections.abc import Iterable
from dataclasses import replace

from rtscore.analysis.options import Evidence
from rtscore.metrics.metric import AnyMetric
from rtscore.model.errors import InputError
from rtscore.model.labels import Labels
from rtscore.model.options import Given, Option, checked
from rtscore.model.result import Result
from rtscore.model.table import Table
from rtscore.scoring import engine, inputs
from rtscore.scoring.job import Job, job_options


def options_of(metric: AnyMetric) -> dict[str, Option]:
    """Every option that a metric takes."""
    return job_options(metric) | (Evidence.declared() if metric.reads_recordings else {})


def system_options_of(metric: AnyMetric) -> dict[str, Option]:
    return {name: each for name, each in job_options(metric).items() if each.of_system}


class Study:
    """Ready for any number of hypotheses."""

    def __init__(self, metric: AnyMetric, options: Given) -> None:
        given = checked(options, options_of(metric), metric.name)
        self._options = options
        self.metric, self.evidence = metric, Evidence(**Evidence.among(given))
        if self.evidence.explain and metric.explains is None:
            raise InputError(f"{metric.name} does not divide its error among causes. Leave out --explain")
        self.job = Job(metric, {name: options[name] for name in given if name not in Evidence.declared()})

    def for_system(self, options: Given) -> "Study":
        """With some of the options that describe a system's output changed."""
        if not options:
            return self
        own = system_options_of(self.metric)
        if others := [name for name in options if name not in own]:
            choose = f"Those that may are {', '.join(own)}" if own else "None may"
            raise InputError(f"{others[0]} cannot differ between the systems of {self.metric.name}. {choose}")
        return Study(self.metric, {**self._options, **options})

    def load_reference(self, reference: object) -> Table:
        return inputs.reference_for(self.job, reference)

    def run(self, reference: Table, hypothesis: object, beside: Iterable[Result] = ()) -> Result:
        """`reference` comes from `load_reference`. `beside` are other systems' results on it."""
        ours, theirs = inputs.hypothesis_for(self.job, reference, hypothesis)
        # A reference without an id takes its hypothesis's, but it must have the same one for every system.
        if (first := next(iter(beside), None)) and not ours.has_ids and len(theirs.recording.used()) == 1:
            names = [each for each in first.recordings if each not in first.coverage.without_reference]
            if len(names) == 1:
                ours, theirs = (
                    ours.changed(recording=Labels.constant(names[0], len(ours))),
                    theirs.changed(has_ids=False),
                )
        return self.with_evidence(engine.run(self.job, ours, theirs, will_explain=self.evidence.explain), ours)

    def with_evidence(self, result: Result, reference: Table, *, slices: bool = True) -> Result:
        evidence = self.evidence if slices else replace(self.evidence, by=(), intervals=True)
        if evidence.explain:
            result = replace(result, is_explained=True)
        if evidence.by or evidence.intervals or evidence.resample_by or evidence.metadata is not None:
            from rtscore.analysis.evidence import Supplement

            return Supplement(result, evidence, self.job.reading, reference).completed()
        return result

    def units(self, result: Result) -> dict[str, str] | None:
        """Each recording's independent unit, if that is not the recording itself."""
        from rtscore.analysis.evidence import Supplement

        return Supplement(result, self.evidence, self.job.reading).unit_of
