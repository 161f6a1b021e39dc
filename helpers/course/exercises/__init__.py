"""One module a lesson, each exporting `EXERCISES`."""
