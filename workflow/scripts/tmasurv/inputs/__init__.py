"""The user's config and tables. Runs while the workflow is parsed, so nothing heavier than pandas."""
