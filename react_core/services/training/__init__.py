"""Chooses the runs that a model is fine-tuned on, and sees the training through."""
