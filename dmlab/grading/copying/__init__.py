"""Work that repeats the solutions or another student's, for the class report. Nothing here changes a mark."""
