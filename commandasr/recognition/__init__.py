"""From scores or typed text to a Result."""
