//! Rules that the planning of versions raises.

rules![version_drift, version_invalid, version_too_low,];
