"""What several methods use: input checks, starts, threads, tables seen through a metric, and trees of merges."""
