"""Starting, limiting and stopping workers, and the messages that pass between the two sides."""
