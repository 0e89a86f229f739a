"""Times Skillquay beside its peers. `benches/run` starts it."""
