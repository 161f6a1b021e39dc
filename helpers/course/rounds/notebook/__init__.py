"""The `retrieval` and `rag` rounds: their notebooks, and how those are run and graded."""
