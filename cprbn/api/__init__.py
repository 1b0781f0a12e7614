"""The Python interface, which the command line is a thin layer on."""
