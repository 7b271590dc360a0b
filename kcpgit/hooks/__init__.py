"""What kcpgit does when a host reports something. `entry` is the way in."""
