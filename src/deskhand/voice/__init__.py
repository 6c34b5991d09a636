"""Speech to text: recordings, the microphone and the two transcribers. Each tells of its progress through `notify`."""
