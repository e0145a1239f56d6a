"""From a config to each rule's files and settings. Nothing here is heavier than pandas."""
