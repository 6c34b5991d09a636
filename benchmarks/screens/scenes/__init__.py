"""What is done in each application to bring up its scenes."""
