//! Typed SDKs and tool lists from skill contracts.
