"""What several methods use: input checks, starting points, tables seen through a metric, and trees of merges."""
