"""The API and the command line, with their files, processes and limits."""
