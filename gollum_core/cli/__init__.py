"""The `gollum-lab` command. It starts the app, or hands its options to `Campaign`."""
