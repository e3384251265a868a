"""From text to events: framing, timestamps, the message catalogue, and repair of pasted logs."""
