"""Count inversions in O(n log n), with a Fenwick tree of the numbers seen so far."""

import sys

numbers = [int(word) for word in sys.stdin.read().split()]
tree = [0] * (len(numbers) + 1)
inversions = 0
for number in reversed(numbers):
    index = number
    while index > 0:
        inversions += tree[index]
        index -= index & -index
    index = number + 1
    while index < len(tree):
        tree[index] += 1
        index += index & -index
print(inversions)
