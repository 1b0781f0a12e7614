"""Reading CP-theories in the notations of cplint, ProbLog and the slides."""
