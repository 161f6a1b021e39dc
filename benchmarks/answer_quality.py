"""How often a generator answers rightly, cites rightly and refuses rightly, with default settings.

python -m benchmarks.answer_quality xquad.en.json extractive
python -m benchmarks.answer_quality xquad.en.json local --sample 200 --replies replies/
python -m benchmarks.answer_quality xquad.en.json extractive --calibrate
"""

import argparse
import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.answering import Generate
from helpers.datasets import LabelledSet, load_addresses
from helpers.embedding import get_embedder
from helpers.files import write_atomically
from helpers.generation import GENERATORS, get_generator
from helpers.loading import load_labelled_set
from helpers.pipeline import Pipeline, Report, Settings

THRESHOLDS = np.arange(0.24, 0.37, 0.02).round(2)


class SavedReplies:
    """A generator that keeps each reply in a folder, so that a stopped run can go on."""

    def __init__(self, generate: Generate, folder: Path) -> None:
        self._generate, self._folder = generate, folder
        self.fits = getattr(generate, "fits", None)
        self.needs_citations = getattr(generate, "needs_citations", False)

    def __call__(self, prompt: str) -> str:
        path = self._folder / hashlib.sha256(f"{self._generate!r}{prompt}".encode()).hexdigest()
        if not path.exists():
            write_atomically(path, self._generate(prompt))
        return path.read_bytes().decode()


def main() -> None:
    args = parse_arguments()
    addresses = load_addresses()
    if args.calibrate:
        calibrate(addresses, args.embedder)
        return
    generator: str | Generate = args.generator
    if args.generator != "extractive":
        model = get_generator(args.generator, model=args.model, base_url=args.base_url)
        generator = SavedReplies(model, args.replies) if args.replies else model
    settings = Settings(embedder=args.embedder, generator=generator)

    squad = load_labelled_set(args.squad)
    sample = squad.questions.sample(frac=1, random_state=0)[: args.sample]
    show(squad.name, Pipeline(squad.docs, settings).evaluate(sample))
    held_out = addresses.questions.query("split == 'report'")
    report = Pipeline(addresses.docs, settings).evaluate(held_out)
    show("addresses, report split", report)
    answered = answers_of(report)["answered"].groupby(held_out["kind"].to_numpy())
    for kind, group in answered:
        print(f"  {kind} questions answered: {group.sum()} of {len(group)}")


def calibrate(addresses: LabelledSet, embedder: str) -> None:
    """The extractive generator's trade-off on the calibration half, for each `min_score`."""
    questions = addresses.questions.query("split == 'calibrate'")
    embed = get_embedder(
        embedder, Pipeline(addresses.docs, Settings(embedder="lsa")).chunks["text"]
    )
    print("min_score  answered  refused_unanswerable")
    for threshold in THRESHOLDS:
        embed.min_score = float(threshold)
        report = Pipeline(addresses.docs, Settings(embedder=embed)).evaluate(questions)
        shares = {name: interval.mean for name, interval in report.answer_metrics().items()}
        print(
            f"{threshold:9.2f}  {shares['answered']:8.2f}  {shares['refused_unanswerable']:20.2f}"
        )


def show(title: str, report: Report) -> None:
    statuses = answers_of(report)["status"]
    print(f"{title}: {len(statuses)} questions, {statuses.value_counts().to_dict()}")
    for name, (mean, low, high) in report.answer_metrics().items():
        print(f"  {name:<21}{mean:6.1%}  (95% interval {low:.1%} to {high:.1%})", flush=True)


def answers_of(report: Report) -> pd.DataFrame:
    if report.answers is None:
        raise SystemExit("The questions have no labelled answers; pass a file in SQuAD's format.")
    return report.answers


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("squad", type=Path, help="a file in SQuAD's format, such as XQuAD")
    parser.add_argument("generator", choices=GENERATORS)
    parser.add_argument("--embedder", choices=["minilm", "lsa"], default="minilm")
    parser.add_argument("--model", help="for the local and server generators")
    parser.add_argument("--base-url", help="for the server generator")
    parser.add_argument("--sample", type=int, help="use this many of the file's questions")
    parser.add_argument("--replies", type=Path, help="keep a model's replies here, and reuse them")
    parser.add_argument("--calibrate", action="store_true", help=calibrate.__doc__)
    return parser.parse_args()


if __name__ == "__main__":
    main()
