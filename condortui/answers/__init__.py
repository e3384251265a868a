"""Answers say how things are now, where logs say what happened. Here are the questions, and their readers."""
