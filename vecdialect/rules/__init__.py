"""The folds and patterns of `--canonicalize`, in files named after the family of ops that they concern."""
