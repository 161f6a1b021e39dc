# %% [markdown]
# # 11 · Your documents
#
# **Goal:** get cited answers from your own files, and find out which settings suit them. About
# 15 minutes. There are no exercises: this notebook runs the tested reference of everything that
# you built.
#
# Run it once as it is, on the course's made-up shop. Then set `DOCS` and `QUESTION` below and run
# it again. Your text stays on this computer unless you choose the `"server"` generator.
#
# | Parameter | What to put there |
# |:--|:--|
# | `DOCS` | A file or a folder: text, Markdown, reStructuredText, HTML, PDF, DOCX, or a table (CSV, TSV, JSON, JSON Lines, Parquet, xlsx) with a `text` column. On Windows, write `r"C:\my\files"`. |
# | `QUESTION` | What you want to know. |
# | `QUESTIONS` | Optional: a table of questions, each with the document that answers it. Step 3 shows how to write one. |
# | `MIN_SCORE` | Optional: the cosine that a chunk needs to count as a source. `None` takes the embedder's own, 0.3. |
# | `GENERATOR` | `"extractive"` quotes the sources and is not a language model. `"local"` runs a small one, after `pip install ".[models]"` in the checkout. `"server"` asks `MODEL` at `BASE_URL`. |
#
# From a terminal, give text with papermill's `-r`, which passes it on exactly as typed:
#
# ```text
# papermill 11_your_documents.ipynb out.ipynb \
#     -r DOCS my_folder -r QUESTION "Who pays for repairs?"
# ```

# %% tags=["parameters"]
import os

STRICT = False
DOCS = None  # None is the course's shop
QUESTION = None
QUESTIONS = None
EMBEDDER = os.environ.get("EMBEDDER", "minilm")  # or "lsa", which needs no download
GENERATOR = "extractive"
MODEL = None
BASE_URL = None
K = 5  # chunks offered to the generator, and documents scored
CHUNK_SIZE = 500
OVERLAP = 100
MIN_SCORE = None

# %%
from dataclasses import replace

import pandas as pd

from helpers import datasets, evaluation, loading
from helpers.course import begin, finish, record_scores
from helpers.course.plots import documents as plots
from helpers.pipeline import Pipeline, Settings
from helpers.resources import DATA_DIR

begin(
    "11_your_documents",
    STRICT=STRICT,
    DOCS=DOCS,
    QUESTION=QUESTION,
    QUESTIONS=QUESTIONS,
    EMBEDDER=EMBEDDER,
    GENERATOR=GENERATOR,
    MODEL=MODEL,
    BASE_URL=BASE_URL,
    K=K,
    CHUNK_SIZE=CHUNK_SIZE,
    OVERLAP=OVERLAP,
    MIN_SCORE=MIN_SCORE,
)

# %% [markdown]
# ## 1. Check what was read
#
# No search can find text that never came out of its file, so look before you ask. A scanned PDF
# holds pictures, not text, and a PDF with columns can come out in the wrong order. Any file that
# could not be read is named in a warning, with its reason. The table shows the first 20 documents;
# one with 0 characters is empty.
#
# If your table's columns have other names, add `id_column="..."` and `text_column="..."` to
# `reading`.

# %%
source, reading = DOCS or DATA_DIR / "shop", {}
collection = loading.load_collection(source, **reading)

docs = collection.docs
print(f"{len(docs):,} documents read, {len(collection.skipped)} files skipped.")
plots.show_table(docs.head(20).assign(characters=lambda rows: rows["text"].str.len()), longest=70)

# %% [markdown]
# ## 2. Ask
#
# A `Pipeline` is lessons 01 to 07 in one object: it chunks at sentence ends, embeds, searches by
# meaning and by keyword, and checks the answer's citations. MiniLM embeds some 30 chunks a second
# on two cores, so the first run over a large folder takes a while. The vectors are kept, and later
# runs embed only the chunks that have changed.

# %%
if QUESTIONS:
    labelled = loading.load_labelled_set(source, QUESTIONS, **reading)
else:
    labelled = None if DOCS else datasets.load_shop()

settings = Settings(
    chunk_size=CHUNK_SIZE,
    overlap=OVERLAP,
    embedder=EMBEDDER,
    generator=GENERATOR,
    model=MODEL,
    base_url=BASE_URL,
    sources=K,
    min_score=MIN_SCORE,
)
pipeline = Pipeline(collection, settings)

question = QUESTION or (labelled.questions["query_text"].iloc[0] if labelled else None)
if question:
    answer = pipeline.ask(question)
    plots.show_answer(question, answer, GENERATOR)
    if answer.status == "no_source":
        print("The closest chunks. If one has the answer, set MIN_SCORE below its similarity.")
        closest = pipeline.retriever.retrieve(question, 3).round({"similarity": 2})
        plots.show_table(closest[["chunk_id", "similarity", "text"]], longest=CHUNK_SIZE)
else:
    print(f"{len(pipeline.chunks):,} chunks are ready. Set QUESTION to get an answer.")

# %% [markdown]
# Read the quotes, not only the answer: a citation shows where words came from, not that they
# answer the question. The status `no_source` means that no chunk was close enough, and `declined`
# that the generator saw the closest ones and found no answer there.
#
# ## 3. Compare chunk sizes and embedders
#
# One good answer proves little. To *measure*, you need questions whose answers you know. Write 30
# or more in a spreadsheet, in the words that a real user would choose, and name it in `QUESTIONS`:
#
# | question | doc_id | answer |
# |:--|:--|:--|
# | How long is the warranty? | policies/warranty.pdf | 24 months |
# | Do you sell gift cards? | | |
#
# `doc_id` is a file's path inside `DOCS`, or a row's id; separate several with `|`. Leave it blank
# for a question that your documents do not answer. `answer` is optional. (The shop's own labels
# leave out the `.txt`.)
#
# The next cell tries half and double your chunk size, with your embedder and with `lsa`. Each new
# size embeds the whole collection again, so shorten `sizes` if yours is large. Without labels
# nothing can be scored, and it shows each setting's best chunk for your question instead. MiniLM
# reads only about 1,000 characters, so expect a warning that it cuts some of the largest chunks.

# %%
sizes = sorted({max(1, CHUNK_SIZE // 2), CHUNK_SIZE, 2 * CHUNK_SIZE})
embedders = dict.fromkeys([EMBEDDER, "lsa"])
# This step writes no answers, so it need not load a language model.
retrieving = replace(settings, generator="extractive", model=None, base_url=None)

reports, best_chunks = {}, []
for embedder in embedders if question else ():
    for size in sizes:
        overlap = OVERLAP * size // CHUNK_SIZE
        trial = replace(retrieving, embedder=embedder, chunk_size=size, overlap=overlap)
        if labelled:
            other = Pipeline(labelled.docs, trial)
            reports[embedder, size] = other.evaluate(labelled.questions, K, answers=False)
        else:
            best = Pipeline(docs, trial).retriever.retrieve(question, 1)
            best_chunks += [(embedder, size, hit.chunk_id, hit.text) for hit in best.itertuples()]

if reports:
    plots.compare_settings({setting: each.metrics() for setting, each in reports.items()}, K)
elif best_chunks:
    plots.show_table(pd.DataFrame(best_chunks, columns=["embedder", "size", "best chunk", "text"]))
else:
    print("Nothing to compare: set QUESTION, or better, QUESTIONS.")

# %% [markdown]
# With few questions the intervals are wide. Every setting met the same questions, so the sharper
# test is lesson 04's *paired* interval of the difference. Change your setting only for one whose
# whole interval lies above 0, and confirm it on fresh questions: among several tries, one can win
# by luck.

# %%
if reports:
    ranks = {setting: each.retrieval["reciprocal_rank"] for setting, each in reports.items()}
    yours = ranks[EMBEDDER, CHUNK_SIZE]
    rows = []
    for (embedder, size), theirs in ranks.items():
        gain = evaluation.paired_interval(theirs, yours)
        verdict = "better" if gain.low > 0 else "worse" if gain.high < 0 else "cannot tell"
        shown = f"{gain.mean:+.3f} [{gain.low:+.3f}, {gain.high:+.3f}]"
        against = ("", "your setting") if theirs is yours else (shown, verdict)
        rows.append((embedder, size, f"{theirs.mean():.3f}", *against))
    columns = ["embedder", "size", f"MRR@{K}", "gain on yours", "verdict"]
    plots.show_table(pd.DataFrame(rows, columns=columns))
else:
    print("This table needs QUESTIONS.")

# %% [markdown]
# ## 4. Read the misses
#
# An average says how often the search fails; the misses say why. These are the questions whose
# first document was a wrong one under your setting, worst first.

# %%
if reports:
    report = reports[EMBEDDER, CHUNK_SIZE]
    plots.first_right_ranks(report.retrieval["reciprocal_rank"], K)
    misses = report.misses()
    print(f"A right document did not come first for {len(misses)} of {len(yours)} questions.")
    worst = misses.head(10).assign(doc_ids=lambda rows: [ids[:3] for ids in rows["doc_ids"]])
    names = {"query_text": "question", "relevant_doc_ids": "wanted", "doc_ids": "got"}
    plots.show_table(worst[list(names)].rename(columns=names))
else:
    print("Finding misses needs QUESTIONS.")

# %% [markdown]
# To try an option, add it to `Settings(...)` in step 2 and run again from there.
#
# | If you see | Try | Lesson |
# |:--|:--|:--|
# | A "wrong" document that answers the question too | Mend the label, not the search | 04 |
# | The right document a few places down | `rerank=True` (needs the models extra) | 07 |
# | The same passage several times among the sources | `dedupe=0.95`, or `per_document=2` | 08 |
# | An answer cut in two between chunks | `merge=True`, or a larger overlap | 01, 08 |
# | `no_source` although the answer is there | A lower `MIN_SCORE` | 05 |
# | Text that is not in English | `EMBEDDER = "lsa"`: MiniLM was trained on English | 02 |
#
# ## 5. Score the answers
#
# Finding the document is half the job. Where your table has answers, this checks whether each
# reply contains the labelled one and cites a chunk that holds it, and whether the questions with
# no answer were refused. It takes at most 50 questions, because a language model is slow.

# %%
if labelled:
    some = labelled.questions.sample(frac=1, random_state=0).head(50)
    scored = Pipeline(labelled.docs, settings).evaluate(some, K)
    figures = report.metrics() | scored.answer_metrics()
    print(f"Generator: {GENERATOR}. recall_at_k is the hit rate, as in lesson 04.")
    record_scores({name: interval.mean for name, interval in figures.items()})
else:
    print("Scoring answers needs QUESTIONS.")

# %% [markdown]
# ## From here on
#
# The same pipeline runs without a notebook. Add `--help` to either command for every option.
#
# ```text
# workbook ask my_folder "Who pays for repairs?" --verify
# workbook eval my_folder --questions questions.csv
# ```
#
# In an interview, this is the order to give: check what was read, write a few dozen labelled
# questions, measure, read the misses, and only then change one thing.

# %%
finish()
