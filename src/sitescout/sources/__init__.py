"""Files as people have them, turned into standard inputs."""
