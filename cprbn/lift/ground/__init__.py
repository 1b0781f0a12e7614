"""Replace the ground members of each class by the joint effect of all of them."""
