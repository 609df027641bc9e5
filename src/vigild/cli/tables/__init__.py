"""From table files, as people really save them, to batches of samples in bounded memory."""
