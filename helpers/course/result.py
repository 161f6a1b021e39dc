"""The verdict on an answer, as data, text and HTML."""

from dataclasses import dataclass
from typing import Literal

from helpers.course.markup import GREEN, GREY, RED, box, escape, prose

Status = Literal["passed", "failed", "blank"]

MARKS = {"passed": "✓", "failed": "✗", "blank": "○"}
_COLOURS = {"passed": GREEN, "failed": RED, "blank": GREY}


class CheckFailed(AssertionError):
    """Raised in a strict notebook by an exercise that is blank or fails."""

    def _render_traceback_(self) -> list[str]:
        return [f"CheckFailed: {self}"]  # the checker's own frames would only distract


@dataclass(frozen=True, repr=False)
class Result:
    exercise_id: str
    status: Status
    headline: str
    details: tuple[tuple[str, str], ...] = ()
    """Labelled values: the smallest failing input, then expected beside actual."""
    problem: str = ""
    mistake: str | None = None
    """The explanation of the known mistake that the answer's results match."""
    used_reference: bool = False

    @property
    def message(self) -> str:
        width = max((len(label) for label, _ in self.details), default=0)
        lines = [self._title]
        for label, value in self.details:
            lines.append(f"  {label:<{width}}  " + value.replace("\n", "\n" + " " * (width + 4)))
        lines += [f"  {sentence}" for sentence in (self.problem, self.mistake) if sentence]
        return "\n".join(lines)

    @property
    def _title(self) -> str:
        return f"{MARKS[self.status]} {self.exercise_id}: {self.headline}"

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        parts = [f"<b>{escape(self._title)}</b>"]
        if self.details:
            rows = "".join(_detail_row(label, value) for label, value in self.details)
            parts.append(f'<table style="margin: 6px 0; table-layout: auto">{rows}</table>')
        if self.problem:
            parts.append(f"<div>{prose(self.problem)}</div>")
        if self.mistake:
            parts.append(f"<div><b>Likely cause:</b> {prose(self.mistake)}</div>")
        return box("".join(parts), _COLOURS[self.status])


def _detail_row(label: str, value: str) -> str:
    cell = "text-align: left; vertical-align: top; padding: 1px 12px 1px 0; max-width: none"
    text = "margin: 0; white-space: pre-wrap; background: none"
    return (
        f'<tr style="background: none"><td style="{cell}">{escape(label)}</td><td style="{cell}">'
        f'<pre style="{text}">{escape(value)}</pre></td></tr>'
    )
