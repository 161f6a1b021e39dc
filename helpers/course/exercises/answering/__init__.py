"""Lesson 05: the budgeted prompt, the threshold, citations, and the whole answerer."""

from helpers.course.exercises.answering.answers import ANSWER_QUESTION
from helpers.course.exercises.answering.citations import PARSE_CITATIONS
from helpers.course.exercises.answering.prompts import BUILD_PROMPT
from helpers.course.exercises.answering.threshold import PASSING_CHUNKS

EXERCISES = (BUILD_PROMPT, PASSING_CHUNKS, PARSE_CITATIONS, ANSWER_QUESTION)
