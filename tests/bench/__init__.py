"""`make bench`: cprbn timed beside its peers, on the same theories in one run."""
