"""Documents with questions whose right answers are known."""

import os

import pandas as pd

from helpers.datasets import LabelledSet
from helpers.loading.decoding import decode, parse_json
from helpers.loading.errors import existing_path, naming
from helpers.loading.limits import read_bytes
from helpers.loading.questions import question_table
from helpers.loading.squad import is_squad, squad_questions, squad_texts


def load_labelled_set(path: str | os.PathLike[str]) -> LabelledSet:
    """Read a file in SQuAD's format."""
    file = existing_path(path)
    with naming(file):
        squad = parse_json(decode(read_bytes(file)))
        if not is_squad(squad):
            raise ValueError("not in SQuAD's format")
        docs = pd.DataFrame(squad_texts(squad).items(), columns=["doc_id", "text"])
        return LabelledSet(file.stem, docs, question_table(squad_questions(squad)))
