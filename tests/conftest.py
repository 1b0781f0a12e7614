import os

# As in cprbn's own child processes. Several workers with several threads each would stall.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
