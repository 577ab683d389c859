"""Q-learning: the grid learner, the textbook learner, their schedule and stored tables."""
