#!/usr/bin/env python3
"""Drives straight on, whatever it sees."""

import sys

FRAME_BYTES = 192 * 320 * 3

while len(frame := sys.stdin.buffer.read(FRAME_BYTES)) == FRAME_BYTES:
    steer, throttle, brake, gear = 0.0, 0.5, 0.0, 1
    print(steer, throttle, brake, gear, flush=True)
