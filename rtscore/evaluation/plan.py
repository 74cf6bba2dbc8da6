"""The plan file, checked as a whole before anything is scored."""

import glob
import json
import os
import re
import tomllib
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from rtscore.analysis.options import Evidence
from rtscore.analysis.study import options_of, system_options_of
from rtscore.formats.listing import endings_of
from rtscore.formats.source import Source
from rtscore.metrics.registry import metric_named
from rtscore.model.errors import InputError, first_few, nearest
from rtscore.model.lazy import Document
from rtscore.model.options import Option, UserCode, checked, flag
from rtscore.scoring.job import under_protocol

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Amount = Annotated[float, Field(allow_inf_nan=False)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Task(_Strict):
    """Any further key is an option of the metric."""

    model_config = ConfigDict(extra="allow")

    name: str
    metric: str
    reference: str
    measure: str | None = None


class System(_Strict):
    """Any further key is an option that describes its output: one value, or one for each of some tasks."""

    model_config = ConfigDict(extra="allow")

    name: str
    # One input for all tasks, or one for each task that the system enters.
    hypothesis: str | dict[str, str]
    site: str = ""
    condition: str = ""
    primary: bool = True
    late: bool = False
    real_time_factor: Annotated[Amount, Field(ge=0)] | None = None

    def about(self) -> Document:
        """What reports say of it besides its name."""
        return self.model_dump(exclude={"name", "hypothesis", *(self.model_extra or ())})

    def entry(self, task: str) -> str | None:
        return self.hypothesis if isinstance(self.hypothesis, str) else self.hypothesis.get(task)


class Gate(_Strict):
    task: str
    # Every system that enters the task, if none is named.
    system: str | None = None
    measure: str | None = None
    max: Amount | None = None
    min: Amount | None = None
    baseline: str | None = None
    max_increase: Amount | None = None
    max_decrease: Amount | None = None
    by: str | None = None
    slice: str | None = None
    max_gap: Amount | None = None
    min_size: Amount | None = None
    min_recordings: int | None = None
    interval: bool = False

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        is_relative = self.max_increase is not None or self.max_decrease is not None
        bars = (self.max, self.min, self.max_gap, self.min_size, self.min_recordings)
        faults = {
            "give baseline together with max_increase or max_decrease": is_relative != (self.baseline is not None),
            "give a bar, such as max, min, max_increase or max_gap": not is_relative
            and all(each is None for each in bars),
            "max_gap and slice need by": self.by is None and (self.max_gap is not None or self.slice is not None),
            "max_gap compares all slices, so leave out slice": self.max_gap is not None and self.slice is not None,
            "interval applies to max, min, max_increase and max_decrease": self.interval
            and not is_relative
            and self.max is None
            and self.min is None,
        }
        if fault := next((message for message, is_so in faults.items() if is_so), None):
            raise ValueError(fault)
        return self


class PaperTable(_Strict):
    name: str = ""
    rows: Literal["system", "site"] = "system"
    # "task", "condition", or anything that `by` takes.
    columns: str = "task"
    # Every task, if none is named.
    tasks: list[str] = []
    # For all its tasks, or by task. A task that has none shows the one that ranks it.
    measures: list[str] | dict[str, list[str]] = []
    mean: bool = True

    @property
    def by(self) -> str | None:
        return None if self.columns in ("task", "condition") else self.columns

    def has(self, task: str) -> bool:
        return not self.tasks or task in self.tasks

    def measures_of(self, task: str) -> list[str]:
        return list(dict.fromkeys(self.measures.get(task, []) if isinstance(self.measures, dict) else self.measures))

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.columns == "condition" and self.rows != "site":
            raise ValueError('a system has one condition, so columns = "condition" needs rows = "site"')
        if len(set(self.tasks)) < len(self.tasks):
            raise ValueError("a task is named twice, and would weigh double in the mean")
        return self


class Plan(_Strict):
    format_version: Annotated[int, Field(ge=1, le=1)] = 1
    name: str = ""
    owner: str = ""
    anonymise: bool = False
    # Defaults for every task.
    metadata: str | None = None
    metadata_key: str | list[str] | None = None
    by: str | list[str] | None = None
    resample_by: str | None = None
    resamples: int | None = None
    seed: int | None = None

    task: Annotated[list[Task], Field(min_length=1)]
    system: Annotated[list[System], Field(min_length=1)]
    gate: list[Gate] = []
    table: list[PaperTable] = []


class PlanFile:
    """A plan, and where it lies. Its paths are relative to it."""

    def __init__(self, path: str | os.PathLike[str], allow_imports: bool = False) -> None:
        self._allow_imports = allow_imports
        source = Source(os.fspath(path))
        self.origin, self.folder, self.text = source.name, source.path.parent, source.text()
        try:
            self.plan = Plan.model_validate(tomllib.loads(self.text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"this is not valid TOML: {error}. Correct it", self.origin) from None
        except ValidationError as error:
            raise self._explained(min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")) from None
        self._check_names()
        self._check_sites()

    def fault(self, message: str, table: str = "", index: int = 0, key: str = "") -> InputError:
        """An error at a key of the index-th [[table]], or at the table's heading."""
        headings = list(re.finditer(rf"^[ \t]*\[\[\s*{re.escape(table)}\s*\]\]", self.text, re.MULTILINE))
        start = headings[index].start() if index < len(headings) else 0
        found = (
            re.compile(rf"^[ \t]*(\[+)?{re.escape(key)}\s*[=\].]", re.MULTILINE).search(self.text, start)
            if key
            else None
        )
        position = found.start() if found else start
        return InputError(message, self.origin, self.text.count("\n", 0, position) + 1)

    def _explained(self, error: "ErrorDetails") -> InputError:
        place = error["loc"]
        in_table = len(place) > 1 and isinstance(place[1], int)
        table, index, key = (
            (str(place[0]), int(place[1]), str(place[2]) if len(place) > 2 else "")
            if in_table
            else ("", 0, str(place[0]))
        )
        models: dict[str, type[_Strict]] = {"task": Task, "system": System, "gate": Gate, "table": PaperTable}
        model = models.get(table, Plan)
        if error["type"] == "extra_forbidden":
            return self.fault(
                f"unknown key {key!r}. The nearest is {nearest(key, model.model_fields)!r}", table, index, key
            )
        if error["type"] == "missing":
            return self.fault(
                f"{f'this [[{table}]] has no {key}' if table else f'there is no [[{key}]]'}. Add it", table, index
            )
        return self.fault(f"{key or table}: {error['msg'].removeprefix('Value error, ')}", table, index, key)

    def _check_names(self) -> None:
        tasks, systems = ([each.name for each in tables] for tables in (self.plan.task, self.plan.system))
        for table, names in (("task", tasks), ("system", systems)):
            for index, name in enumerate(names):
                if name in names[:index]:
                    raise self.fault(f"another {table} is called {name!r}. Rename one", table, index, "name")
        for index, task in enumerate(self.plan.task):
            try:
                metric = metric_named(task.metric)
                given = checked(task.model_extra or {}, options_of(metric), metric.name)
                under_protocol(metric, given.get("protocol"))
                for name, value in given.items():
                    if isinstance(value, UserCode) and not self._allow_imports:
                        raise InputError(f"{flag(name)} would run code. If you trust this plan, pass --allow-imports")
            except InputError as error:
                key = next(
                    (each for each in task.model_extra or () if each in error.message.replace("-", "_")), "metric"
                )
                raise self.fault(error.message, "task", index, key) from None
        for index, system in enumerate(self.plan.system):
            for key in system.model_extra or ():
                try:
                    self._check_system_option(system, key)
                except InputError as error:
                    raise self.fault(error.message, "system", index, key) from None
        references = [
            *(
                ("system", index, "hypothesis", name, tasks)
                for index, each in enumerate(self.plan.system)
                if isinstance(each.hypothesis, dict)
                for name in each.hypothesis
            ),
            *(
                ("table", index, "tasks", name, tasks)
                for index, each in enumerate(self.plan.table)
                for name in each.tasks
            ),
            *(
                ("table", index, "measures", name, each.tasks or tasks)
                for index, each in enumerate(self.plan.table)
                if isinstance(each.measures, dict)
                for name in each.measures
            ),
            *(("gate", index, "task", gate.task, tasks) for index, gate in enumerate(self.plan.gate)),
            *(
                ("gate", index, "system", gate.system, systems)
                for index, gate in enumerate(self.plan.gate)
                if gate.system is not None
            ),
        ]
        for table, index, key, name, known in references:
            if name not in known:
                raise self.fault(
                    f"the plan has no {'system' if key == 'system' else 'task'} {name!r}. Choose from "
                    f"{first_few(known, 20)}",
                    table,
                    index,
                    key,
                )
        for index, gate in enumerate(self.plan.gate):
            if gate.baseline is not None and gate.baseline == gate.system:
                raise self.fault("a system cannot be its own baseline. Name another", "gate", index, "baseline")
            if (
                gate.baseline is not None
                and gate.baseline not in systems
                and not Path(self.path(gate.baseline)).is_file()
            ):
                message = (
                    f"{gate.baseline!r} is neither a saved result nor a system. Choose from {first_few(systems, 20)}"
                )
                raise self.fault(message, "gate", index, "baseline")

    def _check_sites(self) -> None:
        """Each cell of a table of sites is one primary system's."""
        primary = [each for each in self.plan.system if each.primary]
        for index, table in enumerate(self.plan.table):
            if table.rows != "site":
                continue
            if nameless := [each.name for each in primary if not each.site]:
                raise self.fault(f"rows are sites, so give a site to {first_few(nameless)}", "table", index, "rows")
            if table.columns != "condition" and len({each.condition.casefold() for each in primary}) > 1:
                message = 'the sites have several conditions, which are not ranked together. Add columns = "condition"'
                raise self.fault(message, "table", index, "rows")
            for task in (each.name for each in self.plan.task if table.has(each.name)):
                for a, b in combinations((each for each in primary if each.entry(task) is not None), 2):
                    if a.site == b.site and a.condition.casefold() == b.condition.casefold():
                        message = f"{a.name} and {b.name} would share a cell of {a.site}. Give one primary = false"
                        raise self.fault(message, "table", index, "rows")

    def path(self, relative: str) -> str:
        plain = self.folder / os.path.expanduser(relative)
        is_glob = glob.escape(relative) != relative and not os.path.exists(plain)
        return str(Path(glob.escape(str(self.folder))) / relative if is_glob else plain)

    def options(self, task: Task) -> Document:
        """A task's options with the plan's defaults, and with every slice that its gates and tables need."""
        declared = options_of(metric_named(task.metric))
        options = {name: getattr(self.plan, name, None) for name in Evidence.declared() if name in declared} | (
            task.model_extra or {}
        )
        if "by" in declared:
            by = [options["by"]] if isinstance(options["by"], str) else options["by"] or []
            gated = [gate.by for gate in self.plan.gate if gate.task == task.name and gate.by]
            tabled = [table.by for table in self.plan.table if table.has(task.name) and table.by]
            options["by"] = list(dict.fromkeys([*by, *gated, *tabled]))
            options["intervals"] = options["intervals"] is not False
        elif sliced := [index for index, table in enumerate(self.plan.table) if table.has(task.name) and table.by]:
            raise self.fault(f"{task.name} has no slices. Name the others in tasks", "table", sliced[0], "columns")
        return self._with_paths(options, declared)

    def _has_several_formats(self, system: System, tasks: list[str]) -> bool:
        kinds = {frozenset(endings_of(self.path(system.entry(task) or ""))) for task in tasks}
        return len(kinds - {frozenset()}) > 1

    def _check_system_option(self, system: System, key: str) -> None:
        entered = {
            task.name: system_options_of(metric_named(task.metric))
            for task in self.plan.task
            if system.entry(task.name) is not None
        }
        if not (reached := [task for task, declared in entered.items() if key in declared]):
            known = [*System.model_fields, *(name for declared in entered.values() for name in declared)]
            raise InputError(f"unknown key {key!r}. The nearest is {nearest(key, known)!r}")
        value = (system.model_extra or {})[key]
        is_shared = len(reached) > 1 and not isinstance(value, dict) and key != "hyp_encoding"
        if is_shared and self._has_several_formats(system, reached):
            raise InputError(
                f"{key} would act on the different inputs of {first_few(reached)}. Give it for each task that it is "
                f"meant for, as in {key} = {{TASK = {json.dumps(value, default=str)}}}"
            )
        for task, own in (value if isinstance(value, dict) else dict.fromkeys(reached, value)).items():
            if task not in reached:
                raise InputError(f"{key} cannot act on {task!r}. Give it for {first_few(reached)}")
            entered[task][key].checked(key, own)

    def system_options(self, system: System, task: Task) -> Document:
        """Those of a system's options that the task's metric has."""
        declared = system_options_of(metric_named(task.metric))
        given = {
            name: each.get(task.name) if isinstance(each, dict) else each
            for name, each in (system.model_extra or {}).items()
            if name in declared
        }
        return self._with_paths({name: each for name, each in given.items() if each is not None}, declared)

    def _with_paths(self, options: Document, declared: Mapping[str, Option]) -> Document:
        for name, value in options.items():
            is_folder = declared[name].may_be_folder and Path(self.path(str(value))).is_dir()
            if isinstance(value, str) and (declared[name].type is Path or is_folder):
                options[name] = self.path(value)
            elif (
                value is not None
                and declared[name].parse
                and isinstance(code := declared[name].checked(name, value), UserCode)
            ):
                options[name] = code.within(str(self.folder))
        return options
