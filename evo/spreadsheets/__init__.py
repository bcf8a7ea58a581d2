"""Tables as people and their tools save them, from a file or a DataFrame to a `Sheet`."""
