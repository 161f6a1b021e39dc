"""One module of pictures a lesson, in the look that `style` sets."""
