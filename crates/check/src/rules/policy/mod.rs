//! Rules that hold a skill's capabilities to its `scope` and to the policy in `deploy.yaml`.

rules![];
