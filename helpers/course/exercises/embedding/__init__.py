"""Lesson 02: tokens, the mean of tokens, unit rows, and batches with a cache."""

from helpers.course.exercises.embedding.batches import EMBED_WITH_CACHE
from helpers.course.exercises.embedding.lengths import UNIT_ROWS
from helpers.course.exercises.embedding.tokens import EMBED_DOCUMENTS, TOKENIZE

EXERCISES = (TOKENIZE, EMBED_DOCUMENTS, UNIT_ROWS, EMBED_WITH_CACHE)
