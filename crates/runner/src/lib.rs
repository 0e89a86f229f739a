//! Workers and their sandbox.
