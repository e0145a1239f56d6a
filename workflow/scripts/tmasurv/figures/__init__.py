"""Pictures and journal figures. Nothing is computed from them."""
