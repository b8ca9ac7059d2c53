"""commandasr beside other engines, on the same clips. docs/peers.md has the method."""
