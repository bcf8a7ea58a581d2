"""What any program needs: arrays, records, files, randomness, the shell and the browser."""
