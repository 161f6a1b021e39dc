"""Lesson 01: spans, a table of chunks, natural ends, and the cost of chunking."""

from helpers.course.exercises.chunking.ends import NATURAL_END
from helpers.course.exercises.chunking.spans import CHUNK_SPANS, CHUNKING_COST
from helpers.course.exercises.chunking.table import CHUNK_DOCUMENTS

EXERCISES = (CHUNK_SPANS, CHUNK_DOCUMENTS, NATURAL_END, CHUNKING_COST)
