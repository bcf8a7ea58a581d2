"""What is kept of episodes, for replays and for learning from them."""
