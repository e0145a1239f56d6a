"""Survival models, all behind one interface."""
