"""Lesson 06: catalog search and recommendations."""

from helpers.course.exercises.catalog.building import PRICE_WINDOW, TOKEN_POSTINGS
from helpers.course.exercises.catalog.lift import RANK_BY_LIFT
from helpers.course.exercises.catalog.recommending import ORDERS_BY_PRODUCT, RECOMMEND
from helpers.course.exercises.catalog.searching import TEXT_SEARCH

EXERCISES = (TOKEN_POSTINGS, PRICE_WINDOW, TEXT_SEARCH, ORDERS_BY_PRODUCT, RECOMMEND, RANK_BY_LIFT)
