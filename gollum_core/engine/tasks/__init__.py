"""What the engine can be asked to do, by a worker or by `Campaign`: see `engine.Engine`."""
