"""What jobs really use, and whether they get anywhere."""
