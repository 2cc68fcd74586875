"""Pictures of a surface: the camera, and what it draws into."""
