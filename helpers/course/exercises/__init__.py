"""One package a lesson, each exporting `EXERCISES`."""
