//! Reads types and capabilities from source code without running it.
