"""A theory as a network of tables, cut into parts, with an order in which to multiply them."""
