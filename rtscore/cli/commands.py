"""The commands. One for each metric comes from the table of metrics."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

import rtscore
from rtscore.analysis.every_metric import common_options, score_options
from rtscore.analysis.study import options_of, system_options_of
from rtscore.api.files import validation_options
from rtscore.cli.help import PlainCommand, PlainGroup
from rtscore.cli.metric_commands import metric_options, run_metric, with_protocols
from rtscore.cli.output import Output, print_json, say
from rtscore.cli.parameters import AUDIO, INPUT_HELP, OUTPUTS, argument, named_in, refuse_contradictions, with_options
from rtscore.cli.plugins import FLAG
from rtscore.cli.tools import TOOLS, TOPIC
from rtscore.formats.options import ReadingOptions
from rtscore.metrics.metric import AnyMetric
from rtscore.metrics.registry import every_metric, metric_named, metric_names, metrics_that_may_suit
from rtscore.model.errors import InputError
from rtscore.model.facts import Fact
from rtscore.model.frames import FrameOptions
from rtscore.model.options import Option
from rtscore.report.grid import shown, unit_of
from rtscore.report.layouts import printable
from rtscore.scoring.job import job_options
from rtscore.scoring.options import Scope

if TYPE_CHECKING:
    from rtscore.evaluation.results import Evaluation

Command = Callable[..., None]
Reference = Annotated[str, argument("REF", f"The reference. {INPUT_HELP}")]
Hypothesis = Annotated[str, argument("HYP", "The system's output, likewise.")]


def _metric_command(metric: AnyMetric) -> tuple[Command, Mapping[str, Option]]:
    def command(reference: Reference, hypothesis: Hypothesis, **options: object) -> None:
        run_metric(metric, reference, hypothesis, options)

    if files := metric.own_files:
        for name, file in (("reference", files.reference), ("hypothesis", files.hypothesis)):
            command.__annotations__[name] = Annotated[str, argument(file.name, file.help)]
    return command, metric_options(metric)


def _score(reference: Reference, hypothesis: Hypothesis, **options: Any) -> None:
    Output(options).run(lambda: rtscore.score(reference, hypothesis, **options), reference, hypothesis)


def _score_options(arguments: list[str]) -> dict[str, Option]:
    common = common_options() | OUTPUTS | AUDIO
    if named_in(arguments, common) is not None:
        return common
    return with_protocols(score_options(), every_metric()) | OUTPUTS | AUDIO


def _per_system(metric: str, given: Iterable[str]) -> dict[str, dict[str, object]]:
    declared, options = system_options_of(metric_named(metric)), defaultdict[str, dict[str, object]](dict)
    for each in given:
        if not (parts := re.fullmatch(r"(.+?):-*([\w-]+)=(.*)", each)):
            raise InputError(f"--system-option takes SYSTEM:OPTION=VALUE, not {each!r}")
        system, name, text = parts[1], parts[2].replace("-", "_"), parts[3]
        options[system][name] = declared[name].from_text(text) if name in declared else text
    return options


def _compare(
    metric: Annotated[str, argument("METRIC", "der, wer, or any other. Put --help after it for only its options.")],
    files: Annotated[
        list[str],
        argument(
            "REF HYP HYP...",
            "The reference, and each system's output or a result saved with --json. If all are saved, leave out REF.",
        ),
    ],
    **options: Any,
) -> None:
    per_system = _per_system(metric, options.pop("system_option", ()))
    Output(options).run(lambda: rtscore.compare(metric, *files, per_system=per_system, **options), *files)


def _compare_options(arguments: list[str]) -> dict[str, Option]:
    """Those of the metric that the arguments begin with, or else of every metric."""
    metrics = [metric_named(name) for name in arguments[1:2] if name in metric_names()] or every_metric()
    every = {name: option for metric in reversed(metrics) for name, option in options_of(metric).items()}
    if len(metrics) > 1:
        every["collar"] = Option(float, "The metric's collar: see its own --help.", metavar="SECONDS")
    measure = Option(str, "Compare this JSON key, such as keyword_f1, instead of the headline.", metavar="KEY")
    help = "An option that describes one system's output, as in 'v2:hyp-time-unit=ms'. Repeat it for more."
    return (
        {"measure": measure, "system_option": Option(list, help, metavar="SYSTEM:OPTION=VALUE")}
        | with_protocols(every, metrics)
        | OUTPUTS
        | AUDIO
    )


def _tune(
    metric: Annotated[str, argument("METRIC", "der, sad, or another diarization metric. Its options apply.")],
    reference: Reference,
    hypothesis: Annotated[str, argument("HYP", "Frame scores: .npy or .npz files, or turns with confidences.")],
    **options: Any,
) -> None:
    Output(options).run(lambda: rtscore.tune(metric, reference, hypothesis, **options), reference, hypothesis)


def _tune_options() -> dict[str, Option]:
    from rtscore.analysis.tuning import command_options

    metrics = [each for each in metrics_that_may_suit([Fact.TIMES]) if issubclass(each.options, FrameOptions)]
    return with_protocols(command_options(metrics), metrics) | OUTPUTS


def _evaluate(
    plan: Annotated[
        str, argument("PLAN.toml", "The plan. Exit 1: a gate failed. Exit 2: something could not be scored.")
    ],
    **options: Any,
) -> None:
    output = Output(options)

    def evaluated() -> "Evaluation":
        found = rtscore.evaluate(plan, **options)
        output.protect(found.inputs)
        return found

    evaluation = output.run(evaluated, plan)
    for check in evaluation.gates:
        if not check.passed:
            say(f"gate {check.gate} failed: {check.task}, {check.system}, {check.where}: {check.message}")
    for error in evaluation.errors:
        say(f"error: {error}")
    raise typer.Exit(2 if evaluation.errors else int(not evaluation.passed))


def _adjudicate(
    before: Annotated[str, argument("BEFORE.json", "Results saved with --json, from the old reference.")],
    after: Annotated[str, argument("AFTER.json", "The same, from the corrected reference.")],
    **options: Any,
) -> None:
    Output(options).run(lambda: rtscore.adjudicate(before, after), before, after)


def _confusability(
    menu: Annotated[str, argument("MENU", "A word on each line, or 'service: word word'. '[node]' begins a node.")],
    lexicon: Annotated[
        str, typer.Option(metavar="FILE", help="Pronunciations, Kaldi or CMU style.", show_default=False)
    ],
    safe_pair: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="WORD WORD", help="Take the threshold from two words that are never confused.", show_default=False
        ),
    ] = None,
    **options: Any,
) -> None:
    Output(options).run(
        lambda: rtscore.confusability(menu, lexicon=lexicon, safe_pair=safe_pair, **options), menu, lexicon
    )


def _calibrate(
    metric: Annotated[str, argument("METRIC", "sloc, track or doa. Its options apply.")],
    reference: Reference,
    hypothesis: Hypothesis,
    **options: Any,
) -> None:
    as_json = options.pop("json", False)
    with warnings.catch_warnings(record=True, action="always", category=rtscore.ScoringWarning) as caught:
        found = rtscore.calibrate(metric, reference, hypothesis, **options)
    for warning in caught:
        say(f"warning: {warning.message}")
    if as_json:
        print_json({"options": found.options, "result": found.result.as_dict()})
        return
    result = found.result
    value = shown(result.value, unit_of(result.total, result.headline)).text
    say(f"With these options, this recording's {result.total.label(result.headline)} is {value}.")
    print(printable(found.flags))


def _calibrate_options() -> dict[str, Option]:
    metrics = [each for each in every_metric() if "fit" in each.options.declared()]
    every = {name: option for metric in metrics for name, option in job_options(metric).items()}
    return with_protocols(every, metrics) | {
        "fit": every["fit"]._replace(help="What to estimate (both)."),
        "json": OUTPUTS["json"],
    }


def _validate(
    files: Annotated[
        list[str], argument("FILE...", "The files to check. Exactly two are checked as a reference and a hypothesis.")
    ],
    **options: Any,
) -> None:
    as_json = options.pop("json", False)
    validation = rtscore.validate(*files, **options)
    for problem in validation.problems:
        (say if as_json else print)(printable(str(problem)))
    if as_json:
        print_json(validation.as_dict())
    else:
        print(validation.summary)
    raise typer.Exit(0 if validation.valid else 2)


def _convert(
    source: Annotated[str, argument("IN", INPUT_HELP)],
    target: Annotated[
        str, argument("OUT", "The file to write: .rttm, .stm, .ctm, .json (SegLST) or .csv; or - with --to.")
    ],
    **options: Any,
) -> None:
    for note in rtscore.convert(source, target, **options):
        say(f"warning: {note}")


_SHARED = Scope.declared() | ReadingOptions.declared()
_EVALUATE = {"anonymise": Option(bool, "Replace the names of systems and sites with numbers."), "jobs": _SHARED["jobs"]}
_EVALUATE["allow_imports"] = Option(bool, "Let the plan import and run a normaliser that it names.")
_CONFUSABILITY = {
    "threshold": Option(float, "Pairs closer than this are risky (3).", metavar="DISTANCE"),
    "costs": Option(Path, "Rows of: phone phone cost, with - for no phone. Other edits cost 1."),
    "encoding": _SHARED["encoding"],
}
_VALIDATE = {
    "separately": Option(bool, "Check two files each on its own."),
    **validation_options(),
    "json": OUTPUTS["json"],
}
_CONVERT = {
    "to": Option(
        str,
        "The format to write, where OUT's ending does not tell.",
        choices=("rttm", "rttm-nist", "stm", "ctm", "seglst", "csv"),
    ),
    "replace_spaces": Option(bool, "Write _ for spaces in ids and names, which NIST formats cannot hold."),
    "format": Option(str, "IN's format, where name and content do not tell.", metavar="NAME"),
    "encoding": _SHARED["encoding"],
    "strip_id": _SHARED["strip_id"],
    "time_unit": _SHARED["ref_time_unit"]._replace(help="What IN's times count (s)."),
}


class _Entry(NamedTuple):
    # Its heading in the list of commands.
    topic: str
    summary: str
    make: Callable[[], tuple[Command, Mapping[str, Option]]]


def _entries(arguments: list[str]) -> dict[str, _Entry]:
    """If the arguments name a command, only that one, which saves most of the start-up time."""
    first = {
        "score": _Entry(
            "Start here", "The main metrics that the two inputs support.", lambda: (_score, _score_options(arguments))
        ),
        "compare": _Entry(
            "Start here",
            "Rank systems, and test whether their differences are real.",
            lambda: (_compare, _compare_options(arguments)),
        ),
        "evaluate": _Entry(
            "Start here", "Run a plan of tasks, systems and gates.", lambda: (_evaluate, _EVALUATE | OUTPUTS | AUDIO)
        ),
    }
    last = {
        "tune": _Entry(
            "More", "Find the threshold and smoothing that suit frame scores.", lambda: (_tune, _tune_options())
        ),
        "confusability": _Entry(
            "More",
            "Find the words of a voice menu that a recogniser will confuse.",
            lambda: (_confusability, _CONFUSABILITY | OUTPUTS),
        ),
        "calibrate": _Entry(
            "Where",
            "Estimate a localizer's clock offset and transform, and print the options to score with.",
            lambda: (_calibrate, _calibrate_options()),
        ),
        "adjudicate": _Entry(
            "More",
            "Show how scores moved when a reference was corrected.",
            lambda: (_adjudicate, {name: OUTPUTS[name] for name in ("json", "table")}),
        ),
        "validate": _Entry("Files", "List every problem in some files.", lambda: (_validate, _VALIDATE)),
        "convert": _Entry("Files", "Write a file in another format.", lambda: (_convert, _CONVERT)),
    }
    wanted = arguments[0] if arguments else ""
    if wanted in first | last:
        return {wanted: (first | last)[wanted]}
    if wanted == "--version":
        return {}
    metrics = [metric_named(wanted)] if wanted in metric_names() else every_metric()
    of_metrics = {each.name: _Entry(each.topic, each.summary, partial(_metric_command, each)) for each in metrics}
    return of_metrics if wanted in of_metrics else first | of_metrics | last


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rtscore {rtscore.__version__}")
        raise typer.Exit


def application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=PlainGroup,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def top(
        version: Annotated[
            bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
        ] = False,
        plugin: Annotated[
            list[str] | None,
            typer.Option(FLAG, metavar="FILE.py", help="First run this file, which registers a metric or a format."),
        ] = None,
    ) -> None:
        """Score meeting rich transcription. Exit 0: scored. 1: a gate failed. 2: bad input or usage."""

    for name, (topic, summary, make) in _entries(arguments).items():
        function, options = make()
        refuse_contradictions(arguments, options)
        # A list of the commands shows none of their options.
        named = {} if arguments and arguments[0] != name else named_in(arguments, options)
        app.command(
            name, help=summary, rich_help_panel=topic, cls=PlainCommand, context_settings={"allow_extra_args": True}
        )(with_options(function, options if named is None else named))
    # These are only listed here. They never reach Typer, since each parses its flags as its tool does.
    for name, summary in TOOLS.items():
        app.command(name, help=summary, rich_help_panel=TOPIC)(lambda: None)
    return app
