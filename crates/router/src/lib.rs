//! The router: HTTP, MCP and resilience.
