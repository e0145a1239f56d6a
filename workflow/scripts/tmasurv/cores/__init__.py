"""The table of cores: its schema, an adapter for each kind of input, and which cores are used."""
