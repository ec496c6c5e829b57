"""How much background work is read at a time."""

# What is left over is still due, so the next look finds it.
DUE_AT_ONCE = 500
