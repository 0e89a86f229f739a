//! Joins what a skill declares with what its source shows.
