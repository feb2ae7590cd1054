"""What the board does at each step of an attempt. A step can be begun again, and ends with an event."""
