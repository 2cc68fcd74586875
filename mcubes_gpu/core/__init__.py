"""Plain values, and what every layer needs: errors, progress and files. No OpenGL here."""
