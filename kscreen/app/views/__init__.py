"""Each view shows a part of the session and calls its actions. None computes anything."""
