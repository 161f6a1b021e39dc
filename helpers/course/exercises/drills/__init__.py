"""Lesson 00: twelve short drills in NumPy and pandas."""

from helpers.course.exercises.drills import arrays, selection, tables

EXERCISES = (*arrays.EXERCISES, *selection.EXERCISES, *tables.EXERCISES)
