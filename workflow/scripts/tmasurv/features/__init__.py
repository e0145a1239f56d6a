"""Patches to feature vectors."""
