"""Notes in the tables that the figures and the report repeat."""

EVENTS_PER_TERM = 5
NOT_PROPORTIONAL = "The hazards do not seem proportional, so the ratio is an average over time."
FEW_AT_LEVEL = f"This level or its reference has under {EVENTS_PER_TERM} events: do not rely on the ratio."
FEW_FOR_TERMS = "so the ratio is rough."
