"""From a source notebook to the one that students get. nbgrader runs these steps, so Formgrader does too."""
