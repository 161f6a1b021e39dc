"""Exercises of lesson 10."""

from helpers.course.exercises.faithfulness.claims import CITATION_SCORES, SPLIT_CLAIMS
from helpers.course.exercises.faithfulness.support import DETAILS_AGREE, WORD_SUPPORT
from helpers.course.exercises.faithfulness.threshold import BEST_CUT

EXERCISES = (SPLIT_CLAIMS, WORD_SUPPORT, BEST_CUT, DETAILS_AGREE, CITATION_SCORES)
