"""The child process that each method works in, and the executors that it hands pieces to."""
