"""What a change does to deployed instances, and the `moved` blocks that keep them."""
