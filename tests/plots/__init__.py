"""`make plots`: the charts in docs/pictures."""
