"""Lesson 04: the measures of a ranking, and how far to trust them."""

from helpers.course.exercises.evaluation.bootstrap import PAIRED_BOOTSTRAP
from helpers.course.exercises.evaluation.documents import CHUNKS_TO_DOCUMENTS
from helpers.course.exercises.evaluation.every_find import NDCG, TRUE_RECALL
from helpers.course.exercises.evaluation.first_find import EVALUATE_RETRIEVAL, RECIPROCAL_RANK

EXERCISES = (
    RECIPROCAL_RANK,
    EVALUATE_RETRIEVAL,
    TRUE_RECALL,
    NDCG,
    CHUNKS_TO_DOCUMENTS,
    PAIRED_BOOTSTRAP,
)
