"""Fine-tuning a local model on runs."""
