"""Exercises of lesson 03."""

from helpers.course.exercises.retrieval.scores import COSINE_MATRIX, TOP_K_ROWS
from helpers.course.exercises.retrieval.search import RETRIEVE_TOP_K
from helpers.course.exercises.retrieval.tables import RANK_DOCUMENTS, TOP_CHUNKS

EXERCISES = [COSINE_MATRIX, TOP_K_ROWS, RETRIEVE_TOP_K, TOP_CHUNKS, RANK_DOCUMENTS]
