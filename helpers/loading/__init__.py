"""Read a user's own files: documents, labelled sets, products and orders."""

from helpers.loading.labelled import load_labelled_set

__all__ = ["load_labelled_set"]
