"""What an agent is told: `start` when its work begins, and `notes` when a prompt, a file or an error calls for them."""
