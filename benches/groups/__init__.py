"""One module for each group that `--only` can name."""
