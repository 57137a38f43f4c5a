"""The gait architectures. Each maps `passerby.inference.gait_input` batches to vectors."""
