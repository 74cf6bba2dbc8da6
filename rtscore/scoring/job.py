"""A metric with its options settled."""

import math
import os
from collections.abc import Mapping
from dataclasses import fields, replace
from enum import Enum
from typing import Protocol, runtime_checkable

from rtscore.formats.loading import load_regions
from rtscore.formats.options import ReadingOptions
from rtscore.metrics.metric import AnyMetric
from rtscore.metrics.registry import every_metric
from rtscore.model.errors import InputError
from rtscore.model.lazy import Document
from rtscore.model.options import Given, Option, Options, checked, flag
from rtscore.model.version import __version__
from rtscore.scoring.options import Scope


@runtime_checkable
class _Digested(Protocol):
    """What a file's reader gives."""

    digest: str


def job_options(metric: AnyMetric) -> dict[str, Option]:
    """The metric's own, and those of the engine and the readers that can act on it."""
    own: dict[str, Option] = metric.options.declared()
    reading = ReadingOptions.declared()
    if not metric.reads_recordings:
        return own | {"encoding": reading["encoding"]}
    scope = {name: each for name, each in Scope.declared().items() if metric.has_channels or name != "merge_channels"}
    return own | scope | reading


def with_files_read(given: Given, declared: Mapping[str, Option], reading: ReadingOptions) -> Given:
    """The options, with what each file holds in place of its name. Anything already read stays as it is."""
    read = dict(given)
    for name, value in given.items():
        if name == "uem":
            read[name] = load_regions(value, reading)
        elif loader := declared[name].load:
            read[name] = loader(value, reading)
        elif (reader := declared[name].read) and not isinstance(value, _Digested):
            if not isinstance(value, str | os.PathLike):
                raise InputError(f"{flag(name)} takes the path of a file, not a {type(value).__name__}")
            read[name] = reader(os.fspath(value), reading.encoding)
    return read


def require_known_protocol(protocol: str) -> None:
    known = list(dict.fromkeys(name for metric in every_metric() for name in metric.protocols))
    Option(str, "", choices=tuple(known)).checked("protocol", protocol)


def under_protocol(metric: AnyMetric, protocol: str | None) -> Options:
    """The metric's defaults, with the protocol's values laid over them."""
    defaults: Options = metric.options()
    if protocol is None:
        return defaults
    if protocol not in metric.protocols:
        require_known_protocol(protocol)
        remedy = f"Choose {' or '.join(metric.protocols)}, or none" if metric.protocols else "Leave out --protocol"
        raise InputError(f"the protocol {protocol} does not define {metric.name}. {remedy}")
    chosen = metric.protocols[protocol]
    return replace(defaults, **{each.name: getattr(chosen, each.name) for each in fields(chosen)})


def _as_signed(value: object) -> object:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, int | float | str | None):
        return "inf" if value == math.inf else value
    return value.digest if isinstance(value, _Digested) else value


def signed_conventions(options: Options) -> Document:
    """Those at their defaults are left out, so that adding a convention leaves other signatures as they were."""
    values = {name: getattr(options, name) for name in options.conventions()}
    return {name: _as_signed(value) for name, value in values.items() if value != options.conventions()[name]}


class Job:
    """A metric's defaults, then its protocol, then the user's options. It serves any number of inputs."""

    def __init__(self, metric: AnyMetric, options: Given) -> None:
        declared = job_options(metric)
        given = checked(options, declared, metric.name)
        protocol = given.get("protocol")
        inherited = under_protocol(metric, protocol)
        for name in metric.refused_under.get(protocol or "", ()):
            if given.get(name):
                raise InputError(
                    f"the protocol {protocol} does not apply {flag(name)} to {metric.name}. Leave out {flag(name)} or "
                    "the protocol"
                )
        self.metric = metric
        self.reading = ReadingOptions(**ReadingOptions.among(given))
        given = with_files_read(given, declared, self.reading)
        self.scope = Scope(**Scope.among(given))
        self.options = replace(inherited, **inherited.among(given))

    @property
    def headline(self) -> str:
        return self.metric.shown(self.scope.protocol)[0]

    def of_system(self) -> Document:
        """The options that describe the system, where they are not at their defaults."""
        return {
            name: _as_signed(value)
            for group in (self.options, self.reading)
            for name, declared in group.declared().items()
            if declared.of_system and (value := getattr(group, name)) != declared.default
        }

    def signature(self) -> Document:
        """All but what the inputs add to it."""
        signed: Document = {"metric": self.metric.name, "version": __version__}
        for name, declared in job_options(self.metric).items():
            if declared.signed:
                holder = self.scope if name in Scope.declared() else self.options
                signed[name] = _as_signed(getattr(holder, name))
        return signed | signed_conventions(self.options)
