"""Everything that needs PyTorch: architectures, export, training and evaluation."""
