"""Tasks from a repository's own history. They share images, and their tests write JUnit XML."""
