import bisect
import sys

seen: list[int] = []
inversions = 0
for number in map(int, sys.stdin.read().split()):
    inversions += len(seen) - bisect.bisect(seen, number)
    bisect.insort(seen, number)
print(inversions)
