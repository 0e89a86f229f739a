//! Release, deploy, rollback, GitHub and Slack.
