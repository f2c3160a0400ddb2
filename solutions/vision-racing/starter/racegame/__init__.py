"""The racing game: TORCS with no screen, on generated circuits. See README.md."""
