"""Timed practice interviews, run by `workbook round`. These names are for a round's notebook."""

from helpers.course.rounds.notebook.inputs import ask_interviewer, rag_inputs, retrieval_inputs

__all__ = ["ask_interviewer", "rag_inputs", "retrieval_inputs"]
