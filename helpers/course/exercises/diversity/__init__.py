"""Lesson 08: four ways to keep copies out of the top k."""

from helpers.course.exercises.diversity.cap import CAP_PER_DOCUMENT
from helpers.course.exercises.diversity.likeness import DROP_NEAR_DUPLICATES, MMR_SELECT
from helpers.course.exercises.diversity.merging import MERGE_NEIGHBOURS

EXERCISES = (DROP_NEAR_DUPLICATES, CAP_PER_DOCUMENT, MMR_SELECT, MERGE_NEIGHBOURS)
