"""The results: as Markdown, as JSON, and as a plot of time against error."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .machine import lacking


def figure(number: object) -> str:
    """Three digits, with no exponent where that reads well."""
    if not isinstance(number, float):
        return "-" if number is None else str(number)
    if not math.isfinite(number):
        return "-" if math.isnan(number) else "infinite"
    return f"{number:.0f}" if 100 <= abs(number) < 1e6 else f"{number:.3g}" if abs(number) >= 0.01 else f"{number:.2g}"


@dataclass
class Table:
    title: str
    caption: str
    header: list[str]
    rows: list[list] = field(default_factory=list)

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        body = "\n".join("| " + " | ".join(map(figure, line)) + " |" for line in lines)
        return f"## {self.title}\n\n{self.caption}\n\n{body}\n"


@dataclass
class Entry:
    """How one program did in one race."""

    race: str
    program: str
    seconds: float
    error: float
    measure: str


@dataclass
class Target:
    work: str
    wanted: str
    measured: str
    verdict: str


class Report:
    def __init__(self, machine: str, is_software: bool, skipped: dict[str, str]) -> None:
        self.machine, self.is_software, self.skipped = machine, is_software, skipped
        self.targets: list[Target] = []
        self.entries: list[Entry] = []
        self.tables: list[Table] = []

    def enter(self, entry: Entry) -> Entry:
        self.entries.append(entry)
        return entry

    def judge(self, work: str, wanted: str, measured: str, is_met: bool) -> None:
        self.targets.append(Target(work, wanted, measured, "met" if is_met else "MISSED"))

    def pass_over(self, work: str, wanted: str) -> None:
        self.targets.append(Target(work, wanted, "no peer", "not measured"))

    def markdown(self) -> str:
        own, other = ("a software adapter", "a GPU")[:: 1 if self.is_software else -1]
        scope = f"These are the targets for {own}. Those for {other} are not measured."
        timing = "Our time is a whole process's. A peer's leaves out its imports, its reading and its compilation."
        targets = [list(asdict(it).values()) for it in self.targets]
        entries = [list(asdict(it).values()) for it in self.entries]
        tables = [
            Table("Targets", scope, ["Work", "Target", "Measured", "Verdict"], targets),
            Table("Races", timing, ["Race", "Program", "Seconds", "Error", "Measure"], entries),
            *self.tables,
            Table("Skipped", "These did not run.", ["What", "Why"], [list(it) for it in self.skipped.items()]),
        ]
        return "\n".join(
            [f"# vekua beside its peers\n\n{self.machine}\n", *(it.markdown() for it in tables if it.rows)]
        )

    def write(self, folder: Path) -> None:
        if reason := lacking(["matplotlib"]):
            self.skipped["the plot"] = reason
        elif self.entries:
            self.plot(folder / "races.png")
        (folder / "results.md").write_text(self.markdown())
        (folder / "results.json").write_text(json.dumps(vars(self), default=vars, indent=1).replace("NaN", "null"))

    def plot(self, path: Path) -> None:
        from matplotlib.figure import Figure
        from matplotlib.ticker import LogLocator, NullFormatter

        races = list(dict.fromkeys(entry.race for entry in self.entries))
        columns = min(len(races), 4)
        rows = math.ceil(len(races) / columns)
        picture = Figure((3.4 * columns, 0.4 + 2.8 * rows), layout="constrained")
        picture.suptitle("Time against error: lower and further left is better")
        for number, race in enumerate(races, 1):
            axes = picture.add_subplot(rows, columns, number, title=race, xscale="log", yscale="log", xlabel="seconds")
            entries = [entry for entry in self.entries if entry.race == race]
            for entry, marker in zip(entries, "osD^v"):
                colour = "tab:blue" if entry.program.startswith("vekua") else "tab:orange"
                axes.plot(entry.seconds, entry.error, marker, color=colour, label=entry.program)
            times, errors = zip(*((entry.seconds, entry.error) for entry in entries))
            # The room above is the legend's.
            span = max(max(errors) / min(errors), 10)
            axes.set(xlim=(min(times) / 3.2, max(times) * 3.2), ylim=(min(errors) / 2, max(errors) * span))
            axes.set_ylabel(entries[0].measure)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set(major_locator=LogLocator(), minor_formatter=NullFormatter())
            axes.grid(alpha=0.3)
            axes.legend(loc="upper left", fontsize="small")
        picture.savefig(path, dpi=90)
