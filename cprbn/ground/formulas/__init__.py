"""Lower ground formulas to the events and aggregates that the engines take."""
