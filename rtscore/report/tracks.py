"""The figure of one recording of positions or directions: the tracks, and the error over time and over space."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from rtscore.metrics.localization.pictures import Picture
from rtscore.model.times import SECOND, Floats, Integers
from rtscore.report.layouts import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TALKERS = ("#0072b2", "#009e73", "#cc79a7", "#000000", "#56b4e9", "#8a5f00")
_ESTIMATES = "#d55e00"
_MARKS = {"missed": ("no estimate", "v", "#0072b2"), "false_alarm": ("false alarm", "^", "#e69f00")}
_MOST_NAMES = 12
_DAY = 86_400 * SECOND


def _seconds(picture: Picture) -> tuple[Callable[[Integers], Floats], str]:
    """Times as they are drawn, and the axis's label. A clock that counts from 1970 starts at the first row."""
    first = min((int(path.time[0]) for path in picture.talkers + picture.estimates), default=0)
    start = first // SECOND * SECOND if first > _DAY else 0
    return lambda times: (times - start) / SECOND, f"time after {start // SECOND} (s)" if start else "time (s)"


def _finish(axes: "Axes", xlabel: str, ylabel: str) -> None:
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, frameon=False, fontsize=8, markerscale=2)


def _paths(picture: Picture, axes: "Axes", points: Callable[[Integers, Floats], tuple[Floats, Floats]]) -> None:
    for number, (_, time, position) in enumerate(picture.estimates):
        label = None if number else "estimates"
        axes.plot(*points(time, position), "x", color=_ESTIMATES, markersize=3, markeredgewidth=0.6, label=label)
    for number, (name, time, position) in enumerate(picture.talkers):
        # matplotlib hides a label that begins with an underscore.
        label = " " + printable(name[:20] or "reference") if number < _MOST_NAMES else None
        size = 2 if len(time) > 100 else 5
        axes.plot(*points(time, position), ".", color=_TALKERS[number % len(_TALKERS)], markersize=size, label=label)


def _room(picture: Picture, axes: "Axes") -> None:
    _paths(picture, axes, lambda _, position: (position[:, 0] / 1000, position[:, 1] / 1000))
    axes.set_aspect("equal", "datalim")
    _finish(axes, "x (m)", "y (m)")


def _angle_over_time(picture: Picture, column: int, axes: "Axes") -> None:
    seconds, label = _seconds(picture)
    _paths(picture, axes, lambda time, position: (seconds(time), position[:, column]))
    _finish(axes, label, ("azimuth (°)", "elevation (°)")[column])


def _error_label(picture: Picture) -> str:
    return f"{picture.measure} ({'°' if picture.of_directions else 'mm'})"


def _errors_against(picture: Picture, values: Floats, label: str, axes: "Axes") -> None:
    axes.plot(values, picture.errors, ".", color="#444444", markersize=3)
    axes.set_ylim(bottom=0)
    _finish(axes, label, _error_label(picture))


def _error_over_time(picture: Picture, axes: "Axes") -> None:
    seconds, label = _seconds(picture)
    for kind, times in picture.marks:
        if len(times):
            name, marker, colour = _MARKS[kind]
            axes.plot(
                seconds(times), np.zeros(len(times)), marker, color=colour, markersize=4, label=name, clip_on=False
            )
    _errors_against(picture, seconds(picture.times), label, axes)


def _error_map(picture: Picture, axes: "Axes") -> None:
    x, y = picture.places[:, :2].T / 1000
    errors, label = picture.errors, _error_label(picture)
    if picture.own_errors is not None:
        errors, label = picture.own_errors, "error, up to OSPA's cut-off (mm)"
    dots = axes.scatter(x, y, c=errors, s=12, cmap="viridis", vmin=0)
    axes.figure.colorbar(dots, ax=axes, label=label)
    axes.set_aspect("equal", "datalim")
    _finish(axes, "the talker's x (m)", "the talker's y (m)")


def panels_of(picture: Picture) -> list[tuple[int, Callable[["Axes"], None]]]:
    """Each with its height in rows."""
    panels: list[tuple[int, Callable[[Axes], None]]] = []
    if picture.of_directions:
        panels.append((8, partial(_angle_over_time, picture, 0)))
        if any(path.position[:, 1].any() for path in picture.talkers + picture.estimates):
            panels.append((5, partial(_angle_over_time, picture, 1)))
    else:
        panels.append((12, partial(_room, picture)))
    panels.append((6, partial(_error_over_time, picture)))
    if picture.distances is not None:
        panels.append((5, partial(_errors_against, picture, picture.distances / 1000, "distance from the array (m)")))
    elif picture.of_directions:
        panels.append((5, partial(_errors_against, picture, picture.places[:, 0], "the talker's azimuth (°)")))
    else:
        panels.append((10, partial(_error_map, picture)))
    return panels
