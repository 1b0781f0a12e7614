"""Why a query has its probability, or why it cannot hold."""
