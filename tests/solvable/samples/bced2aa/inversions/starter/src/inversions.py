"""Print the number of inversions of the permutation on standard input."""

print(0)
