"""Problems, their evidence, and how they change."""
