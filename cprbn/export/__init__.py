"""Writing models in the formats of other tools."""
